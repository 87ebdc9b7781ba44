// Every engine, under the name by which job kinds offer it.
export { cocotb, shell } from "./command/index.ts";
export { icarus } from "./icarus/index.ts";
export { verilator } from "./verilator/index.ts";
export { slang, yosys } from "./yosys/index.ts";
