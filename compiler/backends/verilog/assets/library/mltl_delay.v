// One clock after each row, the value that came ROWS rows before it; 0 if the trace is not that long yet.
module mltl_delay #(
    parameter integer WIDTH = 1,
    parameter [63:0]  ROWS  = 1
) (
    input  wire             clk,
    input  wire             rst,
    input  wire             row_valid,
    input  wire [WIDTH-1:0] in,
    output wire [WIDTH-1:0] out
);
    localparam integer LONGEST_SHIFT_REGISTER = 32;  // in rows of one bit
    localparam integer LAST = ROWS[31:0];

    generate
        if (LAST == 0) begin : register
            reg [WIDTH-1:0] value;
            wire unused = rst || row_valid;
            always @(posedge clk) value <= in;
            assign out = value;
        end else if (LAST * (WIDTH == 1 ? 1 : 8) <= LONGEST_SHIFT_REGISTER) begin : shift_register
            reg [(LAST + 1) * WIDTH - 1:0] values;
            always @(posedge clk)
                if (rst) values <= 0;
                else if (row_valid) values <= {values[LAST*WIDTH-1:0], in};
            assign out = values[LAST*WIDTH+:WIDTH];
        end else begin : ring
            // One word more than the delay, so that no word is read while it is being written.
            (* ram_style = "block", no_rw_check *) reg [WIDTH-1:0] memory[0:LAST];
            reg [WIDTH-1:0] fetched;
            reg [$clog2(LAST + 1)-1:0] address;
            reg filled;  // reset does not clear the memory
            wire wraps = address == LAST[$clog2(LAST + 1)-1:0];
            wire [$clog2(LAST + 1)-1:0] next_address = wraps ? 0 : address + 1'b1;

            always @(posedge clk)
                if (row_valid) begin
                    memory[address] <= in;
                    fetched <= memory[next_address];
                end
            always @(posedge clk)
                if (rst) begin
                    address <= 0;
                    filled  <= 1'b0;
                end else if (row_valid) begin
                    address <= next_address;
                    filled  <= filled || wraps;
                end
            assign out = filled ? fetched : 0;
        end
    endgenerate
endmodule
