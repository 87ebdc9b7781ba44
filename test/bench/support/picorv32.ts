// A testbench for PicoRV32, whose program fills memory with pseudo-random words so that its dump does not repeat.

const immediate = (opcode, kind, to, from, number) =>
  (number << 20) | (from << 15) | (kind << 12) | (to << 7) | opcode;
const ofRegisters = (kind, to, left, right) => immediate(0x33, kind, to, left, right);
const [ADD, SHIFT_LEFT, WORD, XOR, SHIFT_RIGHT, AND] = [0, 1, 2, 4, 5, 7];
const mix = (shift, by) => [immediate(0x13, shift, 2, 1, by), ofRegisters(XOR, 1, 1, 2)];

const LOOP = [
  ...mix(SHIFT_LEFT, 13),
  ...mix(SHIFT_RIGHT, 17),
  ...mix(SHIFT_LEFT, 5),
  immediate(0x13, AND, 3, 1, 0x3fc),
  immediate(0x03, WORD, 4, 3, 0x400),
  ofRegisters(ADD, 4, 4, 1),
  // The store of x4 to 0x400(x3).
  immediate(0x23, WORD, 0, 3, 0x400 | 4),
];
/** The jump goes to address 4, where the loop begins. */
const PROGRAM = [immediate(0x13, ADD, 1, 0, 1), ...LOOP, immediate(0x67, 0, 0, 0, 4)];

export const TESTBENCH = `\`timescale 1ns/1ps
module tb;
  reg clk = 0, resetn = 0, ready = 0;
  reg [31:0] memory [0:511], rdata;
  wire valid, trap;
  wire [31:0] address, wdata;
  wire [3:0] wstrb;
  integer at, cycles;
  picorv32 core (.clk(clk), .resetn(resetn), .trap(trap), .mem_valid(valid), .mem_ready(ready),
    .mem_addr(address), .mem_wdata(wdata), .mem_wstrb(wstrb), .mem_rdata(rdata));
  always #5 clk = !clk;
  always @(posedge clk) begin
    ready <= valid && !ready;
    rdata <= memory[address[10:2]];
    if (valid && !ready && wstrb) memory[address[10:2]] <= wdata;
  end
  initial begin
    $dumpfile("waveform.vcd");
    $dumpvars(0, tb);
    for (at = 0; at < 512; at = at + 1) memory[at] = 0;
${PROGRAM.map((word, at) => `    memory[${at}] = ${word >>> 0};`).join("\n")}
    if (!$value$plusargs("cycles=%d", cycles)) cycles = 100;
    #100 resetn = 1;
    repeat (cycles) @(posedge clk);
    if (trap === 0) $display("PASS");
    $finish;
  end
endmodule
`;
