// The names of the cells that come with FPGA vendors' tools and with open processes.

const XILINX =
  "glbl|BUF(?:G|H|R|IO|MR)(?:CE|CTRL|MUX|_GT|CE_DIV|2)?|(?:I|O|IO)BUF(?:G|T|E3)?(?:DS)?(?:_[A-Z0-9_]+)?|(?:MMCME\\d|PLLE\\d|PLL|DCM)_[A-Z0-9_]+|DCM|[IO](?:DDR|SERDES|DELAY)[A-Z0-9_]*|RAMB\\d\\w*|RAM\\d+[XM]\\w*|URAM288\\w*|FIFO(?:18|36)E\\d|DSP48\\w*|SRLC?\\d+E?|LUT[1-6](?:_2)?|FD[CPRS]E|CARRY[48]|MUXF[789]|STARTUP[A-Z0-9_]+|BSCAN[A-Z0-9_]+|ICAP[A-Z0-9_]+|XADC|PS[78]|GT[HPXY]E\\d_\\w+|xpm_\\w+|(?:blk|dist)_mem_gen_\\w+|fifo_generator_\\w+|(?:clk_wiz|ila|vio)_\\d+";
const INTEL =
  "alt(?:syncram|pll|dpram|ddio_\\w+|lvds_\\w+|shift_taps|mult_\\w+|clkctrl|era_\\w+)|lpm_\\w+|[sd]cfifo\\w*|(?:cyclone|stratix|arria|fiftyfivenm|twentynm)\\w*_\\w+";
const LATTICE =
  "SB_[A-Z0-9_]+|TRELLIS_\\w+|EHXPLL[A-Z]|P?DP(?:16KD|W16KD)|CCU2C|PFUMX|L6MUX21|MULT18X18[CD]|ALU54B|OSC[GH]|[IO]DDRX\\w+|USRMCLK|JTAGG|DCCA|GSR|PUR";
const GOWIN = "rPLL|PLLVR|Gowin_\\w+|OSER\\d+|[ET]LVDS_\\w+";
const PROCESSES = "(?:sky130|gf180mcu|sg13g2)_\\w+|DW\\d*_\\w+";

const VENDOR_CELL = new RegExp(`^(?:${[XILINX, INTEL, LATTICE, GOWIN, PROCESSES].join("|")})$`);

export const isVendorCell = (name: string): boolean => VENDOR_CELL.test(name);

/** A file from which a vendor's tool generates the module of the same name. */
export const isVendorCore = (path: string): boolean =>
  /\.(?:xci|xcix|xco|bd|dcp|ngc|edf|qip|qsys|ip|ipx)$/i.test(path);
