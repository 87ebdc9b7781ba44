// The frame format: one start bit, eight data bits from the lowest up, no parity, one stop bit.
package uart_pkg;

  localparam int DataBits = 8;

  typedef logic [DataBits-1:0] data_t;

  typedef enum logic [1:0] {
    Idle,
    Start,
    Data,
    Stop
  } state_e;

  // Rounded to the nearest clock, which halves the worst error in the baud rate.
  function automatic int clocks_per_bit(input int clock_hz, input int baud_rate);
    return (clock_hz + baud_rate / 2) / baud_rate;
  endfunction

endpackage
