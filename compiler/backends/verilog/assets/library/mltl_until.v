// p U[LOWER,UPPER] q, for LOWER < UPPER.
//
// From the start of its window, a step looks for the first stop: a step where q is true or p is false. It is
// true if q is true there and the stop is inside the window. So the work is in two independent halves:
//
//     p          1 1 1 1 0 1 1 1
//     q          0 0 0 1 0 0 0 0
//     stop       0 0 0 1 1 0 0 0     a scan cuts the steps into runs, each ending at a stop,
//     outcome          1 0           and notes q at each stop
//     F[0,2] q   0 1 1 1 0 0         F says whether any q is near enough, without waiting for p
//     U[0,2]     0 1 1 1 0 0         true where the run's outcome and F are both true
module mltl_until #(
    parameter [63:0] LOWER = 0,
    parameter [63:0] UPPER = 1,
    parameter [63:0] P_LAG = 0,  // the most steps by which p can be behind the rows
    parameter [63:0] Q_LAG = 0
) (
    input  wire clk,
    input  wire rst,
    input  wire p_valid, p_value,
    input  wire q_valid, q_value, q_done,
    output reg  out_valid, out_value, out_done,
    output wire busy  // steps are moving inside, so a verdict may follow with no more input
);
    localparam [63:0] SPAN = UPPER - LOWER;

    // The scan. No window holds the first LOWER steps, and where q is true p does not matter.
    wire p_known, p, q_known, q;
    wire scan = q_known && (q || p_known);
    wire stop = q || !p;
    reg scanned, scanned_stop, scanned_q;

    mltl_queue #(.AHEAD(Q_LAG + 1), .BEHIND(P_LAG > LOWER ? P_LAG : LOWER), .SKIP(LOWER)) p_queue (
        .clk(clk), .rst(rst), .in_valid(p_valid), .in_value(p_value),
        .advance(scan), .known(p_known), .value(p)
    );
    mltl_queue #(.AHEAD(P_LAG + 1), .BEHIND(LOWER), .SKIP(LOWER)) q_queue (
        .clk(clk), .rst(rst), .in_valid(q_valid), .in_value(q_value),
        .advance(scan), .known(q_known), .value(q)
    );

    always @(posedge clk) begin
        scanned      <= !rst && scan;
        scanned_stop <= !rst && scan && stop;
        scanned_q    <= q;
    end

    wire near_valid, near_value, near_done;
    mltl_finally #(.LOWER(LOWER), .UPPER(UPPER)) nearness (
        .clk(clk), .rst(rst), .q_valid(q_valid), .q_value(q_value), .q_done(q_done),
        .out_valid(near_valid), .out_value(near_value), .out_done(near_done)
    );

    // The two halves meet as the operands of an "and" do. A stop that F has already passed leaves no outcome.
    wire stop_known, at_stop, outcome_known, outcome, near_known, near;
    wire decided = (outcome_known && near_known) || (outcome_known && !outcome) || (near_known && !near);

    mltl_queue #(.AHEAD(SPAN + 3), .BEHIND(P_LAG + LOWER)) stops (
        .clk(clk), .rst(rst), .in_valid(scan), .in_value(stop),
        .advance(decided), .known(stop_known), .value(at_stop)
    );
    mltl_queue #(.AHEAD(SPAN + 2)) outcomes (
        .clk(clk), .rst(rst), .in_valid(scanned_stop && stop_known), .in_value(scanned_q),
        .advance(decided && stop_known && at_stop), .known(outcome_known), .value(outcome)
    );
    mltl_queue #(.AHEAD(P_LAG == 0 ? 1 : SPAN + P_LAG + 1), .BEHIND(SPAN)) near_queue (
        .clk(clk), .rst(rst), .in_valid(near_valid), .in_value(near_value),
        .advance(decided), .known(near_known), .value(near)
    );

    assign busy = scanned || near_valid;

    always @(posedge clk) begin
        out_valid <= !rst && decided;
        out_value <= outcome_known && near_known && outcome && near;
        out_done  <= !rst && near_done && !near_known;
    end
endmodule
