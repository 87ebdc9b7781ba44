// A first-word-fall-through queue with a valid/ready handshake on each side.
module uart_fifo #(
    parameter int Width = 8,
    parameter int Depth = 8   // a power of two, at least 2
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic [Width-1:0] write_data_i,
    input  logic             write_valid_i,
    output logic             write_ready_o,

    output logic [Width-1:0] read_data_o,
    output logic             read_valid_o,
    input  logic             read_ready_i
);

  localparam int AddrWidth = $clog2(Depth);

  logic [Width-1:0] storage[Depth];

  // One bit wider than an address, which tells a full queue from an empty one.
  logic [AddrWidth:0] write_ptr, read_ptr;

  assign write_ready_o = write_ptr != {~read_ptr[AddrWidth], read_ptr[AddrWidth-1:0]};
  assign read_valid_o  = write_ptr != read_ptr;
  assign read_data_o   = storage[read_ptr[AddrWidth-1:0]];

  always_ff @(posedge clk_i) begin
    if (write_valid_i && write_ready_o) storage[write_ptr[AddrWidth-1:0]] <= write_data_i;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      write_ptr <= '0;
      read_ptr  <= '0;
    end else begin
      if (write_valid_i && write_ready_o) write_ptr <= write_ptr + 1'b1;
      if (read_valid_o && read_ready_i) read_ptr <= read_ptr + 1'b1;
    end
  end

endmodule
