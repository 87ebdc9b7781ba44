import { z } from "zod";
import { counted } from "../../base/text.ts";
import { defineJobKind } from "./kind.ts";

export const MAX_PROPERTIES = 300;
/** In the order in which properties are listed. */
export const STATUSES = ["failed", "unsupported", "bounded", "unreached", "proved", "covered"] as const;
export type PropertyStatus = (typeof STATUSES)[number];

const property = z.object({
  name: z.string().max(200),
  path: z.string().max(1024),
  line: z.int(),
  status: z.enum(STATUSES),
  /** From 0, where it failed or was covered. If it is bounded or unreached, how many steps were searched. */
  step: z.int().nullable(),
  /** Where below the top it failed. Other instances may fail too. */
  instance: z.string().max(200).optional(),
});

function statusInWords({ status, step }: z.output<typeof property>): string {
  if (step === null) return status === "unreached" ? "can never be reached" : status;
  if (status === "bounded") return `bounded: holds for ${counted(step, "step")}`;
  return status === "unreached" ? `unreached in ${counted(step, "step")}` : `${status} at step ${step}`;
}

export const prove = defineJobKind({
  title: "Prove",
  command: { name: "prove", description: "prove the assertions of a design" },
  engines: { yosys: { credits: 3 } },
  sources: { simulates: false, readsData: true, binds: true, isFormal: true },
  options: ["depth"],
  report: {
    properties: z.array(property).max(MAX_PROPERTIES),
    /** What the model takes for granted. */
    premises: z.array(z.string().max(300)).max(10),
  },
  describe({ properties = [], premises }) {
    const rows = properties.map((each): [string, string] => [
      `${each.path}:${each.line}`,
      `${each.name}: ${statusInWords(each)}${each.instance ? ` in ${each.instance}` : ""}`,
    ]);
    return [
      ...(rows.length > 0 ? [{ title: "Properties", rows }] : []),
      ...(premises ? [{ title: "Premises", note: premises.join(" ") }] : []),
    ];
  },
});
