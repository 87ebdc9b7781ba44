import { expect, test } from "vitest";
import { readMentions } from "../../shared/rtl/mentions.ts";

test("a class with parameters is no instance of a module", () => {
  const source = `module tb; a #(.W(8)) h; b #(8) h2 = new(); c #(8) many[4]; initial d#(8)::run();
    e #(8) u(); f #(8) us[1:0](x); endmodule`;
  const instances = readMentions(source).filter(({ kind }) => kind === "instance");
  expect(instances.map(({ name }) => name)).toEqual(["e", "f"]);
});
