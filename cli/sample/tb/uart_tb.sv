// Checks uart_top against frames that it makes and reads by itself, then prints PASS or FAIL.
// Inputs change, and outputs are read, on the falling clock edge.
module uart_tb;
  import uart_pkg::*;

  localparam int ClocksPerBit = 16;
  localparam int FifoDepth = 4;

  logic clk = 1'b0, rst_n = 1'b0;
  logic tx_valid = 1'b0, rx_ready = 1'b0, rx_line = 1'b1;
  logic tx_ready, rx_valid, frame_error, overrun, tx_line;
  data_t tx_data = '0, rx_data;

  int failures = 0, frame_errors = 0, overruns = 0;

  uart_top #(
      .ClockHz  (ClocksPerBit * 115_200),
      .BaudRate (115_200),
      .FifoDepth(FifoDepth)
  ) dut (
      .clk_i        (clk),
      .rst_ni       (rst_n),
      .tx_data_i    (tx_data),
      .tx_valid_i   (tx_valid),
      .tx_ready_o   (tx_ready),
      .rx_data_o    (rx_data),
      .rx_valid_o   (rx_valid),
      .rx_ready_i   (rx_ready),
      .frame_error_o(frame_error),
      .overrun_o    (overrun),
      .rx_i         (rx_line),
      .tx_o         (tx_line)
  );

  initial forever #5 clk = !clk;

  always @(negedge clk) begin
    if (frame_error) frame_errors <= frame_errors + 1;
    if (overrun) overruns <= overruns + 1;
  end

  task automatic check(input logic holds, input string expectation);
    if (holds !== 1'b1) begin
      $display("At time %0t, expected %s", $time, expectation);
      failures++;
    end
  endtask

  task automatic wait_clocks(input int clocks);
    repeat (clocks) @(negedge clk);
  endtask

  task automatic write_byte(input data_t value);
    tx_data  = value;
    tx_valid = 1'b1;
    while (!tx_ready) wait_clocks(1);
    wait_clocks(1);
    tx_valid = 1'b0;
  endtask

  task automatic expect_byte(input data_t value);
    while (!rx_valid) wait_clocks(1);
    check(rx_data == value, $sformatf("to receive %h, not %h", value, rx_data));
    rx_ready = 1'b1;
    wait_clocks(1);
    rx_ready = 1'b0;
  endtask

  task automatic drive_frame(input data_t value, input logic stop_bit);
    logic [DataBits+1:0] frame;
    frame = {stop_bit, value, 1'b0};
    for (int i = 0; i < $bits(frame); i++) begin
      rx_line = frame[i];
      wait_clocks(ClocksPerBit);
    end
    rx_line = 1'b1;
  endtask

  task automatic expect_frame(input data_t value);
    logic [DataBits+1:0] frame;
    @(negedge tx_line);
    for (int i = 0; i < $bits(frame); i++) begin
      wait_clocks(i == 0 ? ClocksPerBit / 2 : ClocksPerBit);
      frame[i] = tx_line;
    end
    check(frame == {1'b1, value, 1'b0}, $sformatf("a frame of %h, not %b", value, frame));
  endtask

  initial begin
    wait_clocks(2);
    rst_n = 1'b1;

    // Every byte value, back to back, in both directions at once.
    fork
      for (int i = 0; i < 256; i++) write_byte(DataBits'(i));
      for (int i = 0; i < 256; i++) expect_frame(DataBits'(i));
      for (int i = 0; i < 256; i++) drive_frame(DataBits'(255 - i), 1'b1);
      for (int i = 0; i < 256; i++) expect_byte(DataBits'(255 - i));
    join
    check(frame_errors == 0 && overruns == 0, "no error on good frames");

    rx_line = 1'b0;
    wait_clocks(2);
    rx_line = 1'b1;
    wait_clocks(12 * ClocksPerBit);
    check(!rx_valid, "a glitch to be ignored");

    drive_frame(8'h55, 1'b0);
    wait_clocks(ClocksPerBit);
    check(frame_errors == 1 && !rx_valid, "a frame without a stop bit to be flagged and dropped");

    for (int i = 0; i <= FifoDepth; i++) drive_frame(DataBits'(i), 1'b1);
    for (int i = 0; i < FifoDepth; i++) expect_byte(DataBits'(i));
    check(overruns == 1 && !rx_valid, "a byte too many to be flagged and dropped");

    if (failures > 0) $fatal(1, "FAIL: %0d checks did not hold", failures);
    $display("PASS");
    $finish;
  end

  initial begin
    wait_clocks(100_000);
    $fatal(1, "FAIL: timed out");
  end

endmodule
