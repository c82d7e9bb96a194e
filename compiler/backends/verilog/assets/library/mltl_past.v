// p S[LOWER,UPPER] q over operands that come with their row; with p tied high, O[LOWER,UPPER] q.
// The result follows one clock after the row.
module mltl_past #(
    parameter [63:0] LOWER   = 0,
    parameter [63:0] UPPER   = 1,
    parameter [0:0]  BOUNDED = 1   // 0: there is no upper bound
) (
    input  wire clk,
    input  wire rst,
    input  wire row_valid,
    input  wire p, q,
    output wire out
);
    localparam [63:0] SPAN = BOUNDED ? UPPER - LOWER : 1;
    localparam [63:0] OLDEST = SPAN - 1;
    localparam integer BITS = SPAN > 1 ? $clog2(SPAN) : 1;

    reg in_reach;        // q was true at most SPAN rows ago, and p has held since
    reg [BITS-1:0] age;  // the rows in between
    wire holds = q || (p && in_reach);
    wire expires = BOUNDED && (q ? SPAN == 0 : age == OLDEST[BITS-1:0]);

    always @(posedge clk) begin
        if (rst) in_reach <= 1'b0;
        else if (row_valid) in_reach <= holds && !expires;
        if (row_valid) age <= q ? 0 : age + 1'b1;
    end

    mltl_delay #(.WIDTH(1), .ROWS(LOWER)) delay (
        .clk(clk), .rst(rst), .row_valid(row_valid), .in(holds), .out(out)
    );
endmodule
