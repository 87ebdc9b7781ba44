// Sends each byte that it accepts as one frame.
module uart_tx
  import uart_pkg::*;
#(
    parameter int ClocksPerBit = 16
) (
    input logic clk_i,
    input logic rst_ni,

    input  data_t data_i,
    input  logic  valid_i,
    output logic  ready_o,

    output logic tx_o
);

  localparam int TimerWidth = $clog2(ClocksPerBit);
  localparam int IndexWidth = $clog2(DataBits);
  localparam logic [TimerWidth-1:0] WholeBit = TimerWidth'(ClocksPerBit - 1);
  localparam logic [IndexWidth-1:0] LastBit = IndexWidth'(DataBits - 1);

  state_e                  state;
  data_t                   shifter;
  logic   [TimerWidth-1:0] timer;
  logic   [IndexWidth-1:0] bit_index;

  assign ready_o = state == Idle;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      state     <= Idle;
      shifter   <= '0;
      timer     <= '0;
      bit_index <= '0;
      tx_o      <= 1'b1;
    end else if (state == Idle) begin
      if (valid_i) begin
        state   <= Start;
        shifter <= data_i;
        timer   <= WholeBit;
        tx_o    <= 1'b0;
      end
    end else if (timer != '0) begin
      timer <= timer - 1'b1;
    end else begin
      // Ones fill the shifter from the top, so the stop bit follows the data by itself.
      {shifter, tx_o} <= {1'b1, shifter};
      timer <= WholeBit;
      case (state)
        Start: begin
          state     <= Data;
          bit_index <= '0;
        end
        Data: begin
          if (bit_index == LastBit) state <= Stop;
          bit_index <= bit_index + 1'b1;
        end
        default: state <= Idle;
      endcase
    end
  end

endmodule
