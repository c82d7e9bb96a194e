// p && q. One false operand decides a step, so the result can run ahead of the other.
module mltl_and #(
    parameter [63:0] P_LAG = 0,  // the most steps by which p can be behind the rows
    parameter [63:0] Q_LAG = 0
) (
    input  wire clk,
    input  wire rst,
    input  wire p_valid, p_value, p_done,
    input  wire q_valid, q_value, q_done,
    output reg  out_valid, out_value, out_done
);
    wire p_known, p, q_known, q;
    wire decided = (p_known && q_known) || (p_known && !p) || (q_known && !q);

    mltl_queue #(.AHEAD(Q_LAG + 1), .BEHIND(P_LAG)) p_queue (
        .clk(clk), .rst(rst), .in_valid(p_valid), .in_value(p_value),
        .advance(decided), .known(p_known), .value(p)
    );
    mltl_queue #(.AHEAD(P_LAG + 1), .BEHIND(Q_LAG)) q_queue (
        .clk(clk), .rst(rst), .in_valid(q_valid), .in_value(q_value),
        .advance(decided), .known(q_known), .value(q)
    );

    always @(posedge clk) begin
        out_valid <= !rst && decided;
        out_value <= p_known && q_known && p && q;
        out_done  <= !rst && p_done && q_done && !decided;
    end
endmodule
