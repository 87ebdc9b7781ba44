// Receives frames, sampling each bit in its middle.
module uart_rx
  import uart_pkg::*;
#(
    parameter int ClocksPerBit = 16  // at least 8
) (
    input logic clk_i,
    input logic rst_ni,

    input logic rx_i,

    output data_t data_o,
    output logic  valid_o,       // high for one clock after a good frame
    output logic  frame_error_o  // high for one clock after a frame without its stop bit
);

  localparam int TimerWidth = $clog2(ClocksPerBit);
  localparam int IndexWidth = $clog2(DataBits);
  localparam logic [TimerWidth-1:0] WholeBit = TimerWidth'(ClocksPerBit - 1);
  localparam logic [TimerWidth-1:0] HalfBit = TimerWidth'(ClocksPerBit / 2 - 1);
  localparam logic [IndexWidth-1:0] LastBit = IndexWidth'(DataBits - 1);

  state_e                  state;
  logic   [TimerWidth-1:0] timer;
  logic   [IndexWidth-1:0] bit_index;

  // The pin is asynchronous: two flip-flops synchronize it, and a third finds its falling edge.
  logic line_unstable, line, line_before;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) {line_before, line, line_unstable} <= '1;
    else {line_before, line, line_unstable} <= {line, line_unstable, rx_i};
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      state         <= Idle;
      timer         <= '0;
      bit_index     <= '0;
      data_o        <= '0;
      valid_o       <= 1'b0;
      frame_error_o <= 1'b0;
    end else begin
      valid_o       <= 1'b0;
      frame_error_o <= 1'b0;
      if (state == Idle) begin
        if (line_before && !line) state <= Start;
        timer <= HalfBit;
      end else if (timer != '0) begin
        timer <= timer - 1'b1;
      end else begin
        timer <= WholeBit;
        case (state)
          Start: begin
            // A line that is high again by now carried only a glitch.
            if (line) state <= Idle;
            else state <= Data;
            bit_index <= '0;
          end
          Data: begin
            if (bit_index == LastBit) state <= Stop;
            data_o    <= {line, data_o[DataBits-1:1]};
            bit_index <= bit_index + 1'b1;
          end
          default: begin
            state         <= Idle;
            valid_o       <= line;
            frame_error_o <= !line;
          end
        endcase
      end
    end
  end

endmodule
