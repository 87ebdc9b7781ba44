// The fields for the arguments that only some kinds of job take.
import type { Child } from "hono/jsx";
import { JOB_KINDS } from "../../../shared/jobs/kinds/index.ts";
import { jobOptions, type OptionName } from "../../../shared/jobs/kinds/options.ts";
import { Field, Select } from "../ui/components.tsx";
import type { Fields } from "../ui/forms.tsx";

const optionsOf = ({ operation }: Fields) => JOB_KINDS.find(({ name }) => name === operation)?.options ?? [];

/** The form keeps its fields when another operation is chosen, which may not take them. */
export function chosenOptions(request: Fields): Fields {
  const idle = request.operation === "simulate" && !request.coverage;
  return Object.fromEntries(
    optionsOf(request).flatMap((name) => (request[name] && !idle ? [[name, request[name]]] : [])),
  );
}

const NONE = { value: "", label: "None" };
const DEVICES = [NONE, ...jobOptions.shape.device.unwrap().options.map((value) => ({ value, label: value }))];

const FIELDS: Record<OptionName, (value: string | undefined) => Child> = {
  coverage: (value) => (
    <Select
      label="Coverage"
      name="coverage"
      options={[NONE, { value: "true", label: "Lines" }]}
      value={value}
    />
  ),
  device: (value) => <Select label="Device" name="device" options={DEVICES} value={value} />,
  against: (value) => (
    <Field label="Compare with" name="against" value={value} placeholder="A branch, tag or commit" />
  ),
  depth: (value) => <Field label="Depth" name="depth" value={value} size={6} />,
};

export const optionFields = (request: Fields): Child[] =>
  optionsOf(request).map((name) => FIELDS[name](request[name]));
