import { codeOf } from "./source-edits.ts";

/** A call of `$readmemh` or `$readmemb`, from its first line to its last. */
export interface MemoryLoad {
  from: number;
  to: number;
  /** Whether it has the fourth argument, the last address to fill. */
  hasEnd: boolean;
}

export function memoryLoads(text: string): MemoryLoad[] {
  if (!text.includes("$readmem")) return [];
  const loads: MemoryLoad[] = [];
  let call: { from: number; depth: number; commas: number } | undefined;
  let line = 1;
  for (const [token] of codeOf(text).matchAll(/\$readmem[hb]|[(){},\n]/g)) {
    if (token === "\n") line++;
    else if (token.length > 1) call = { from: line, depth: 0, commas: 0 };
    else if (!call) continue;
    else if (token === ",") call.commas += Number(call.depth === 1);
    else if (token === "(" || token === "{") call.depth++;
    else if (--call.depth <= 0) {
      loads.push({ from: call.from, to: line, hasEnd: call.commas >= 3 });
      call = undefined;
    }
  }
  return loads;
}
