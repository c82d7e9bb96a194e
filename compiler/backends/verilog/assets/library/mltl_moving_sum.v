// Two clocks after each row, the wrapping sum of the last ROWS values, that row's included.
// With WIDTH 1 it counts the true ones.
module mltl_moving_sum #(
    parameter integer WIDTH     = 32,
    parameter integer SUM_WIDTH = 32,  // at least WIDTH
    parameter [63:0]  ROWS      = 1
) (
    input  wire                 clk,
    input  wire                 rst,
    input  wire                 row_valid,
    input  wire [WIDTH-1:0]     in,
    output reg  [SUM_WIDTH-1:0] out
);
    reg moving;
    reg  [SUM_WIDTH-1:0] entering, leaving;
    wire [WIDTH-1:0] oldest;

    mltl_delay #(.WIDTH(WIDTH), .ROWS(ROWS)) window (
        .clk(clk), .rst(rst), .row_valid(row_valid), .in(in), .out(oldest)
    );

    always @* begin
        leaving = 0;
        leaving[WIDTH-1:0] = oldest;
    end

    always @(posedge clk) begin
        moving <= !rst && row_valid;
        entering <= 0;
        entering[WIDTH-1:0] <= in;
        if (rst) out <= 0;
        else if (moving) out <= out + entering - leaving;
    end
endmodule
