// IEEE 754 addition, rounded to nearest with ties to even, with subnormals, infinities and signed zeros.
// It takes a pair every clock, and the sum follows six clocks later. Every NaN comes out as the same quiet one.
module mltl_float_add #(
    parameter integer EXPONENT = 11,  // bits; 8 in single precision
    parameter integer FRACTION = 52   // bits; 23 in single precision
) (
    input  wire                       clk,
    input  wire [EXPONENT+FRACTION:0] a, b,
    output reg  [EXPONENT+FRACTION:0] out
);
    localparam integer SIGN = EXPONENT + FRACTION;
    // A significand in the making is: carry, leading one, fraction, then the guard, round and sticky bits.
    localparam integer WIDE = FRACTION + 5;
    localparam integer SHIFT_BITS = $clog2(WIDE);
    localparam [EXPONENT-1:0] ONE = 1;

    // A subnormal has no leading one, and the scale of the smallest normal number.
    function [WIDE-1:0] significand(input [SIGN-1:0] size);
        significand = {1'b0, |size[SIGN-1:FRACTION], size[FRACTION-1:0], 3'b000};
    endfunction

    function [EXPONENT-1:0] scale(input [EXPONENT-1:0] exponent);
        scale = exponent == 0 ? ONE : exponent;
    endfunction

    // The bits of a significand whose distance from the top has the binary digit for 2**power set.
    function [WIDE-1:0] places_with(input integer power);
        integer place;
        for (place = 0; place < WIDE; place = place + 1) places_with[WIDE-1-place] = (place >> power) % 2 == 1;
    endfunction

    // Keeps only the highest one: 00101100 is smeared to 00111111, which leaves 00100000.
    function [WIDE-1:0] highest(input [WIDE-1:0] bits);
        integer reach;
        begin
            highest = bits;
            for (reach = 1; reach < WIDE; reach = 2 * reach) highest = highest | (highest >> reach);
            highest = highest & ~(highest >> 1);
        end
    endfunction

    // 1. Put the larger magnitude first. If either operand is a NaN or infinite, that one is.
    wire swap = a[SIGN-1:0] < b[SIGN-1:0];
    reg [SIGN:0] larger, smaller;
    always @(posedge clk) {larger, smaller} <= swap ? {b, a} : {a, b};

    // 2. Align the smaller one. Whatever is shifted out only sets the sticky bit.
    wire [EXPONENT-1:0] gap = scale(larger[SIGN-1:FRACTION]) - scale(smaller[SIGN-1:FRACTION]);
    wire [SHIFT_BITS-1:0] shift = gap[SHIFT_BITS-1:0] | {SHIFT_BITS{|gap[EXPONENT-1:SHIFT_BITS]}};
    wire [WIDE-1:0] unaligned = significand(smaller[SIGN-1:0]);
    wire sticky = |(unaligned & ~({WIDE{1'b1}} << shift));
    wire opposite = larger[SIGN] != smaller[SIGN];
    wire cancels = opposite && larger[SIGN-1:0] == smaller[SIGN-1:0];
    wire special = &larger[SIGN-1:FRACTION];
    reg [WIDE-1:0] augend, addend;
    reg [EXPONENT-1:0] exponent;
    reg subtract;
    reg [2:0] flags_2, flags_3, flags_4, flags_5;  // {sign, not finite, NaN}, by stage
    always @(posedge clk) begin
        augend   <= significand(larger[SIGN-1:0]);
        addend   <= (unaligned >> shift) | {{(WIDE - 1) {1'b0}}, sticky};
        exponent <= scale(larger[SIGN-1:FRACTION]);
        subtract <= opposite;
        flags_2  <= {larger[SIGN] && !cancels, special, special && (|larger[FRACTION-1:0] || cancels)};
    end

    // 3. Add. The leading one belongs in the carry's place from here on, so the exponent rises by one.
    // `floor` marks how far it can be shifted up before the result is subnormal.
    reg [WIDE-1:0] sum_3, sum_4, floor;
    reg [EXPONENT-1:0] exponent_3, exponent_4, exponent_5;
    always @(posedge clk) begin
        sum_3      <= augend + (addend ^ {WIDE{subtract}}) + {{(WIDE - 1) {1'b0}}, subtract};
        floor      <= {1'b1, {(WIDE - 1) {1'b0}}} >> exponent;
        exponent_3 <= exponent + ONE;
        flags_3    <= flags_2;
    end

    // 4. Count the leading zeros, down to the floor.
    wire [WIDE-1:0] leading = highest(sum_3 | floor);
    reg [SHIFT_BITS-1:0] zeros;
    genvar digit;
    generate
        for (digit = 0; digit < SHIFT_BITS; digit = digit + 1) begin : count
            localparam [WIDE-1:0] PLACES = places_with(digit);
            always @(posedge clk) zeros[digit] <= |(leading & PLACES);
        end
    endgenerate
    always @(posedge clk) {sum_4, exponent_4, flags_4} <= {sum_3, exponent_3, flags_3};

    // 5. Shift them out.
    reg [WIDE-1:0] normal;
    always @(posedge clk) begin
        normal     <= sum_4 << zeros;
        exponent_5 <= exponent_4 - {{(EXPONENT - SHIFT_BITS) {1'b0}}, zeros};
        flags_5    <= flags_4;
    end

    // 6. Round. A carry out of the fraction raises the exponent, at the very top to that of infinity.
    wire [EXPONENT-1:0] biased = normal[WIDE-1] ? exponent_5 : 0;
    wire round_up = normal[3] && (normal[4] || |normal[2:0]);
    wire [SIGN-1:0] rounded = {biased, normal[WIDE-2:4]} + {{(SIGN - 1) {1'b0}}, round_up};
    always @(posedge clk)
        if (flags_5[0]) out <= {1'b0, {(EXPONENT + 1) {1'b1}}, {(FRACTION - 1) {1'b0}}};
        else if (flags_5[1] || &biased) out <= {flags_5[2], {EXPONENT{1'b1}}, {FRACTION{1'b0}}};
        else out <= {flags_5[2], rounded};
endmodule
