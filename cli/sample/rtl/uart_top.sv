// A UART with a queue in each direction.
module uart_top
  import uart_pkg::*;
#(
    parameter int ClockHz   = 50_000_000,
    parameter int BaudRate  = 115_200,
    parameter int FifoDepth = 8
) (
    input logic clk_i,
    input logic rst_ni,

    input  data_t tx_data_i,
    input  logic  tx_valid_i,
    output logic  tx_ready_o,

    output data_t rx_data_o,
    output logic  rx_valid_o,
    input  logic  rx_ready_i,

    output logic frame_error_o,  // high for one clock: a frame lacked its stop bit, and was dropped
    output logic overrun_o,      // high for one clock: a byte found the queue full, and was dropped

    input  logic rx_i,
    output logic tx_o
);

  localparam int ClocksPerBit = clocks_per_bit(ClockHz, BaudRate);

  data_t send_data, received_data;
  logic send_valid, send_ready, received_valid, received_ready;

  assign overrun_o = received_valid && !received_ready;

  uart_fifo #(
      .Width(DataBits),
      .Depth(FifoDepth)
  ) u_tx_fifo (
      .clk_i,
      .rst_ni,
      .write_data_i (tx_data_i),
      .write_valid_i(tx_valid_i),
      .write_ready_o(tx_ready_o),
      .read_data_o  (send_data),
      .read_valid_o (send_valid),
      .read_ready_i (send_ready)
  );

  uart_tx #(
      .ClocksPerBit(ClocksPerBit)
  ) u_tx (
      .clk_i,
      .rst_ni,
      .data_i (send_data),
      .valid_i(send_valid),
      .ready_o(send_ready),
      .tx_o
  );

  uart_rx #(
      .ClocksPerBit(ClocksPerBit)
  ) u_rx (
      .clk_i,
      .rst_ni,
      .rx_i,
      .data_o (received_data),
      .valid_o(received_valid),
      .frame_error_o
  );

  uart_fifo #(
      .Width(DataBits),
      .Depth(FifoDepth)
  ) u_rx_fifo (
      .clk_i,
      .rst_ni,
      .write_data_i (received_data),
      .write_valid_i(received_valid),
      .write_ready_o(received_ready),
      .read_data_o  (rx_data_o),
      .read_valid_o (rx_valid_o),
      .read_ready_i (rx_ready_i)
  );

endmodule
