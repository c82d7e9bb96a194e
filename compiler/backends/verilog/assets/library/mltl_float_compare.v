// IEEE 754 comparison, one clock after its operands. A NaN is neither less, equal nor greater; -0 equals 0.
module mltl_float_compare #(
    parameter integer EXPONENT   = 11,  // bits; 8 in single precision
    parameter integer FRACTION   = 52,  // bits; 23 in single precision
    parameter [0:0]   IF_LESS    = 1,   // the result when a < b
    parameter [0:0]   IF_EQUAL   = 0    // the result when a == b
) (
    input  wire                       clk,
    input  wire [EXPONENT+FRACTION:0] a, b,
    output reg                        out
);
    localparam integer SIGN = EXPONENT + FRACTION;

    // Without their signs, floats are in the order of their bit patterns.
    wire [SIGN-1:0] a_size = a[SIGN-1:0], b_size = b[SIGN-1:0];
    wire a_nan = &a[SIGN-1:FRACTION] && |a[FRACTION-1:0];
    wire b_nan = &b[SIGN-1:FRACTION] && |b[FRACTION-1:0];
    wire equal = a_size == b_size && (a[SIGN] == b[SIGN] || a_size == 0);
    wire less = a[SIGN] != b[SIGN] ? a[SIGN] : (a_size < b_size) != a[SIGN];  // unless they are equal

    always @(posedge clk) out <= !a_nan && !b_nan && (equal ? IF_EQUAL : IF_LESS && less);
endmodule
