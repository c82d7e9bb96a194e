// F[LOWER,UPPER] q, in two counters whatever the bounds.
//
// A true step of q decides every open step whose window has begun, and those leave one a clock. A step is
// false when its whole window has arrived without one, or when the trace ends first.
module mltl_finally #(
    parameter [63:0] LOWER = 0,
    parameter [63:0] UPPER = 1
) (
    input  wire clk,
    input  wire rst,
    input  wire q_valid, q_value, q_done,
    output reg  out_valid, out_value, out_done
);
    localparam [63:0] SPAN = UPPER - LOWER;
    localparam integer SIGN = $clog2((SPAN > LOWER ? SPAN : LOWER) + 1);
    localparam [SIGN:0] ONE = 1;
    localparam [SIGN:0] NONE_OPEN = ~LOWER[SIGN:0];

    // Steps of q, counted from the start of the window of the next step to leave; negative before it.
    reg [SIGN:0] newest;   // the newest that has arrived
    reg [SIGN:0] witness;  // the newest that is true

    wire holds = !witness[SIGN];
    wire decided = holds || newest == SPAN[SIGN:0] || (q_done && newest != NONE_OPEN);
    wire [SIGN:0] next_newest = newest + {(SIGN + 1) {decided}} + (q_valid ? ONE : 0);

    always @(posedge clk)
        if (rst) begin
            newest  <= NONE_OPEN;
            witness <= ~0;
        end else begin
            newest <= next_newest;
            if (q_valid && q_value) witness <= next_newest;
            else if (holds) witness <= witness - ONE;
        end

    always @(posedge clk) begin
        out_valid <= !rst && decided;
        out_value <= holds;
        out_done  <= !rst && q_done && newest == NONE_OPEN;
    end
endmodule
