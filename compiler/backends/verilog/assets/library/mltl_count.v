// LEAST to MOST of the operands are true. A step is decided once the operands that have not reached it can
// no longer change that. The range must leave some count out.
module mltl_count #(
    parameter integer OPERANDS = 2,
    parameter integer LEAST    = 1,
    parameter integer MOST     = 1,
    parameter [63:0]  LAG      = 0   // the most steps by which any operand can be behind the rows
) (
    input  wire                clk,
    input  wire                rst,
    input  wire [OPERANDS-1:0] p_valid, p_value, p_done,
    output reg                 out_valid, out_value, out_done
);
    localparam integer BITS = $clog2(OPERANDS + 2);
    localparam [BITS-1:0] ONE = 1;

    function [BITS-1:0] ones(input [OPERANDS-1:0] flags);
        integer i;
        begin
            ones = 0;
            for (i = 0; i < OPERANDS; i = i + 1) ones = ones + (flags[i] ? ONE : 0);
        end
    endfunction

    wire [OPERANDS-1:0] known, p;
    wire [BITS-1:0] certain = ones(known & p), possible = ones(~known | p);
    wire too_few = possible + ONE <= LEAST[BITS-1:0], enough = certain + ONE > LEAST[BITS-1:0];
    wire too_many = certain > MOST[BITS-1:0], few_enough = possible <= MOST[BITS-1:0];
    wire decided = too_few || too_many || (enough && few_enough);

    genvar each;
    generate
        for (each = 0; each < OPERANDS; each = each + 1) begin : operand
            mltl_queue #(.AHEAD(LAG + 1), .BEHIND(LAG)) queue (
                .clk(clk), .rst(rst), .in_valid(p_valid[each]), .in_value(p_value[each]),
                .advance(decided), .known(known[each]), .value(p[each])
            );
        end
    endgenerate

    always @(posedge clk) begin
        out_valid <= !rst && decided;
        out_value <= enough && few_enough;
        out_done  <= !rst && &p_done && !decided;
    end
endmodule
