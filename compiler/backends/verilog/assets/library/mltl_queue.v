// Lines one operand up with the step that an operator is deciding.
//
// Steps arrive in order, at most one a clock. `known` says that the operator's step has arrived, and
// `value` is then its value. `advance` moves on to the next step, known or not: an operator that has decided
// a step without this operand runs ahead of it, and the steps that it passed are dropped when they arrive.
module mltl_queue #(
    parameter [63:0] AHEAD  = 1,  // the most steps that wait here; at least 1
    parameter [63:0] BEHIND = 0,  // the most steps that the operator passes before they arrive
    parameter [63:0] SKIP   = 0   // steps to drop after reset; at most BEHIND
) (
    input  wire clk,
    input  wire rst,
    input  wire in_valid,
    input  wire in_value,
    input  wire advance,
    output wire known,
    output wire value
);
    localparam [63:0] LONGEST_SHIFT_REGISTER = 16;
    localparam integer SIGN = $clog2(AHEAD > BEHIND ? AHEAD : BEHIND + 1);
    localparam integer ADDRESS_BITS = $clog2(AHEAD);
    localparam [SIGN:0] ONE = 1;

    // The newest step that has arrived, counted from the operator's. Its sign bit is `known` for free.
    reg [SIGN:0] newest;
    assign known = !newest[SIGN];

    always @(posedge clk)
        if (rst) newest <= ~SKIP[SIGN:0];
        else newest <= newest + {(SIGN + 1) {advance}} + (in_valid ? ONE : 0);

    // The operator's step has a register of its own, which keeps the store off the critical path.
    wire refill = advance || !known;
    reg  head;

    generate
        if (AHEAD == 1) begin : single
            always @(posedge clk) if (refill) head <= in_value;
            assign value = head;
        end else if (AHEAD <= LONGEST_SHIFT_REGISTER) begin : shift_register
            reg  [(1 << ADDRESS_BITS) - 2:0] earlier;
            wire [(1 << ADDRESS_BITS) - 1:0] latest = {earlier, in_value};
            always @(posedge clk) begin
                if (in_valid) earlier <= latest[(1 << ADDRESS_BITS) - 2:0];
                if (refill) head <= known ? latest[newest[ADDRESS_BITS-1:0]] : in_value;
            end
            assign value = head;
        end else begin : ring
            // A word that is read while it is being written is never used.
            (* ram_style = "block", no_rw_check *) reg memory[0:(1 << ADDRESS_BITS) - 1];
            reg [ADDRESS_BITS-1:0] write_address, read_address;
            reg fetched, use_fetched;
            always @(posedge clk) begin
                if (in_valid) memory[write_address] <= in_value;
                if (advance) fetched <= memory[read_address];
                if (refill) head <= in_value;
            end
            always @(posedge clk)
                if (rst) begin
                    write_address <= 0;
                    read_address  <= SKIP[ADDRESS_BITS-1:0] + 1'b1;
                    use_fetched   <= 1'b0;
                end else begin
                    if (in_valid) write_address <= write_address + 1'b1;
                    if (advance) read_address <= read_address + 1'b1;
                    if (advance) use_fetched <= known && newest != 0;
                end
            assign value = use_fetched ? fetched : head;
        end
    endgenerate

`ifdef MLTL_PROOF
    always @* begin
        if (!rst && in_valid && !advance) assert (newest != AHEAD[SIGN:0] - ONE);
        if (!rst && advance && !in_valid) assert (newest != ~BEHIND[SIGN:0]);
    end
`endif
endmodule
