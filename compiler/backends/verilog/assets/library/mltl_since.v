// p S[LOWER,UPPER] q over operands that can be late, or O[LOWER,UPPER] q when GUARDED is 0.
// mltl_past does the same for operands that are always on time, with less logic.
//
// The first LOWER steps are false, and the rest are those of p S[0,UPPER-LOWER] q. A witness is a true step
// of q since which p has held. While one is in reach, p alone decides a step, so the result can run ahead of
// q; a true step of q that then arrives late still renews the witness.
module mltl_since #(
    parameter [63:0] LOWER   = 0,
    parameter [63:0] UPPER   = 1,
    parameter [0:0]  BOUNDED = 1,  // 0: there is no upper bound
    parameter [0:0]  GUARDED = 1,  // 0: p is always true, and its ports are ignored
    parameter [63:0] P_LAG   = 0,  // the most steps by which p can be behind the rows
    parameter [63:0] Q_LAG   = 0
) (
    input  wire clk,
    input  wire rst,
    input  wire row_valid, row_done,  // a step is never decided before its row
    input  wire p_valid, p_value,
    input  wire q_valid, q_value,
    output reg  out_valid, out_value, out_done
);
    localparam [63:0] EXPIRED = BOUNDED ? UPPER - LOWER + 1 : 1;
    localparam integer AGE_BITS = $clog2(EXPIRED + 1);
    localparam integer EMPTY_BITS = $clog2(LOWER + 2);
    localparam integer ROW_BITS = $clog2((P_LAG > Q_LAG ? P_LAG : Q_LAG) + 2);
    localparam [AGE_BITS-1:0] ONE_STEP = 1;
    localparam [ROW_BITS-1:0] ONE_ROW = 1;

    reg [ROW_BITS-1:0] open_rows;      // rows whose step has not left
    reg [EMPTY_BITS-1:0] empty_steps;  // steps still to come whose window lies before the trace
    reg witnessed;                     // the step before was true
    reg [AGE_BITS-1:0] age;            // steps since its witness
    reg [AGE_BITS-1:0] overrun;        // steps that were decided before q reached them

    wire p_known, p, q_known, q;
    wire in_reach = witnessed && !(BOUNDED && age == EXPIRED[AGE_BITS-1:0]);
    wire holds = (q_known && q) || (in_reach && p_known && p);
    wire fails = q_known && !q && (!in_reach || (p_known && !p));
    wire decided = open_rows != 0 && (empty_steps != 0 || holds || fails);
    wire advance = decided && empty_steps == 0;
    wire overtake = advance && !q_known;
    wire q_late = q_valid && (overrun != 0 || overtake);

    generate
        if (GUARDED) begin : guard
            mltl_queue #(.AHEAD((Q_LAG > LOWER ? Q_LAG : LOWER) + 1), .BEHIND(P_LAG)) p_queue (
                .clk(clk), .rst(rst), .in_valid(p_valid), .in_value(p_value),
                .advance(advance), .known(p_known), .value(p)
            );
        end else begin : no_guard
            wire unused = p_valid || p_value;
            assign {p_known, p} = 2'b11;
        end
    endgenerate
    mltl_queue #(.AHEAD((P_LAG > LOWER ? P_LAG : LOWER) + 1), .BEHIND(Q_LAG)) q_queue (
        .clk(clk), .rst(rst), .in_valid(q_valid), .in_value(q_value),
        .advance(advance), .known(q_known), .value(q)
    );

    always @(posedge clk)
        if (rst) begin
            open_rows   <= 0;
            empty_steps <= LOWER[EMPTY_BITS-1:0];
            witnessed   <= 1'b0;
            age         <= 0;
            overrun     <= 0;
        end else begin
            open_rows <= open_rows + {ROW_BITS{decided}} + (row_valid ? ONE_ROW : 0);
            overrun   <= overrun + {AGE_BITS{q_late}} + (overtake ? ONE_STEP : 0);
            if (decided && !advance) empty_steps <= empty_steps - 1'b1;
            if (advance) witnessed <= holds;
            if (q_late && q_value) age <= overrun + (overtake ? ONE_STEP : 0);
            else if (advance) age <= q_known && q ? ONE_STEP : age + ONE_STEP;
        end

    always @(posedge clk) begin
        out_valid <= !rst && decided;
        out_value <= advance && holds;
        out_done  <= !rst && row_done && open_rows == 0;
    end
endmodule
