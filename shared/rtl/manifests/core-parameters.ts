// The parameters of a target and of its dependencies, as Edalize gives them to a simulator.
import { clip } from "../../base/text.ts";
import type { CoreParameter } from "./core.ts";
import type { CoreView } from "./core-view.ts";
import { realText } from "./core-yaml.ts";
import type { ListBuilder } from "./list-builder.ts";

type Setting = Pick<CoreParameter, "datatype" | "paramtype"> & { value: string | undefined };

/** A later core's value wins. A parameter that no core gives a value is not passed at all. */
export function addParameters(views: CoreView[], builder: ListBuilder): void {
  const settings = new Map<string, Setting>();
  for (const view of views) {
    for (const written of view.target?.parameters ?? []) {
      builder.count(1);
      const [name = "", ...given] = view.text(written).split("=");
      if (name === "") continue;
      const own = view.core.content.parameters.get(name);
      const earlier = settings.get(name);
      const declared = own ?? earlier;
      // It may belong to a dependency that is reported as missing.
      if (!declared && builder.list.omissions.some(({ kind }) => kind === "absent" || kind === "elsewhere"))
        continue;
      if (!declared) throw view.mistake(written, `There is no parameter ${clip(name)}.`);
      const { datatype, paramtype } = declared;
      const standard = typeof own?.default === "string" ? view.text(own.default) : (own?.default ?? "");
      const raw = given.length > 0 ? given.join("=") : standard;
      const value = raw === "" ? earlier?.value : valueOf(raw, datatype);
      if (raw !== "" && value === undefined)
        throw view.mistake(
          written,
          `${clip(name)} is of type ${datatype}, which ${clip(String(raw))} is not.`,
        );
      settings.set(name, { datatype, paramtype: view.text(paramtype), value });
    }
  }
  for (const [name, setting] of settings) pass(name, setting, builder);
}

function valueOf(raw: string | boolean, datatype: Setting["datatype"]): string | undefined {
  if (datatype === "str" || datatype === "file") return raw === true ? "True" : raw === false ? "False" : raw;
  const text = String(typeof raw === "boolean" ? Number(raw) : raw).trim();
  if (datatype === "real") return Number.isFinite(Number(text)) ? realText(Number(text)) : undefined;
  if (datatype === "bool" && /^(?:true|false)$/i.test(text)) return /^t/i.test(text) ? "1" : "0";
  const [, sign, digits] = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|\d+)$/i.exec(text.replaceAll("_", "")) ?? [];
  return digits && String(sign === "-" ? -BigInt(digits) : BigInt(digits));
}

/** A `bool` that is false is still passed, as 0, so that `ifdef sees it. */
function pass(name: string, { datatype, paramtype, value }: Setting, builder: ListBuilder): void {
  if (value === undefined) return;
  const { list } = builder;
  const isText = datatype === "str" || datatype === "file";
  if (paramtype === "vlogdefine") list.defines.set(name, value);
  else if (paramtype === "plusarg") list.plusargs.push(`+${name}=${value}`);
  else if (paramtype === "vlogparam")
    list.parameters.push({ name, value: isText && !/^".*"$/.test(value) ? `"${value}"` : value });
  else {
    const why = `Only a vlogparam, a vlogdefine or a plusarg is passed on, and this is a ${clip(paramtype)}.`;
    builder.omit("detail", `the parameter ${name}`, why);
  }
}
