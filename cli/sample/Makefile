# The package comes first: the other files import it.
RTL := rtl/uart_pkg.sv rtl/uart_fifo.sv rtl/uart_tx.sv rtl/uart_rx.sv rtl/uart_top.sv
TESTBENCH := tb/uart_tb.sv

.PHONY: sim lint clean

sim: build/uart_tb.vvp
	vvp -n $<

lint:
	slang -Wextra -Werror --top uart_tb $(RTL) $(TESTBENCH)

clean:
	rm -rf build

build/uart_tb.vvp: $(RTL) $(TESTBENCH)
	mkdir -p build
	iverilog -g2012 -s uart_tb -o $@ $^
