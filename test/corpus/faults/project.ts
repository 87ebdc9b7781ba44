// A folder that is served as `bondpad mcp` serves it, but in this process.
import { realpathSync } from "node:fs";
import { LocalService } from "../../../cli/local/service.ts";

export function openProject(folder) {
  const service = new LocalService(realpathSync(folder), { allow: ["execute"] });
  return {
    async call(tool, args) {
      const { value, error } = await service.call(tool, args);
      if (error) throw new Error(`${tool}: ${error.code}: ${error.message}`);
      return value;
    },
    [Symbol.asyncDispose]: () => service.close(),
  };
}
