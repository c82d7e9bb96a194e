/* Checks every index and size in bytecode, so that the rest of the core need check none. */
#include "bytecode.h"

#define TYPES(result, a, b) (MLTL_##result | MLTL_##a << 2 | MLTL_##b << 4)

static const uint8_t signal_op_types[] = {
#define MLTL_SIGNAL_OP(name, number, result, a, b) [number] = TYPES(result, a, b),
#define MLTL_STREAM_OP(name, number)
#include "opcodes.def"
};

/* One shared copy of mltl_field: here size matters and speed does not. */
static uint32_t field(const uint8_t *record, uint32_t index) { return mltl_field(record, index); }

static uint32_t crc32(const uint8_t *bytes, size_t size) {
    uint32_t crc = 0xFFFFFFFFu;
    while (size--) {
        crc ^= *bytes++;
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (0xEDB88320u & (0u - (crc & 1u)));
    }
    return ~crc;
}

static mltl_status check_envelope(const uint8_t *code, size_t size) {
    const uint32_t unsummed = MLTL_BYTES(MLTL_HEADER_CHECKSUM + 1);
    for (uint32_t i = 0; i < 4u && i < size; i++)
        if (code[i] != (uint8_t)(MLTL_MAGIC >> 8u * i)) return MLTL_UNKNOWN_FORMAT;
    if (size < MLTL_BYTES(MLTL_HEADER_VERSION + 1)) return MLTL_TRUNCATED;
    if (field(code, MLTL_HEADER_VERSION) > MLTL_FORMAT_VERSION) return MLTL_NEWER_VERSION;
    if (field(code, MLTL_HEADER_VERSION) == 0) return MLTL_UNKNOWN_FORMAT;
    if (size < MLTL_BYTES(MLTL_HEADER_FIELDS) || size != field(code, MLTL_HEADER_SIZE)) return MLTL_TRUNCATED;
    if (crc32(code + unsummed, size - unsummed) != field(code, MLTL_HEADER_CHECKSUM)) return MLTL_BAD_CHECKSUM;
    if (mltl_table_offset(code, MLTL_STRINGS) + field(code, MLTL_STRINGS) != size) return MLTL_MALFORMED;
    /* A last NUL ends every string, wherever it starts. */
    return code[size - 1u] == 0 ? MLTL_OK : MLTL_MALFORMED;
}

static bool is_string(const uint8_t *code, const uint8_t *record, uint32_t index) {
    return field(record, index) < field(code, MLTL_STRINGS);
}

static bool is_register(const uint8_t *code, uint32_t type, uint32_t index) {
    return index < field(code, MLTL_HEADER_REGISTERS + type);
}

static bool is_register_operand(const uint8_t *code, uint32_t type, uint32_t operand) {
    if (type == MLTL_NONE) return true;
    return is_register(code, type, operand / 2u) && (type == MLTL_BOOL || operand % 2u == 0);
}

static bool signal_is_valid(const uint8_t *code, const uint8_t *signal) {
    uint32_t type = field(signal, MLTL_SIGNAL_TYPE), binding = field(signal, MLTL_SIGNAL_BINDING);
    uint64_t members_end = (uint64_t)field(signal, MLTL_SIGNAL_FIRST_MEMBER) + field(signal, MLTL_SIGNAL_MEMBER_COUNT);
    return is_string(code, signal, MLTL_SIGNAL_NAME) && is_string(code, signal, MLTL_SIGNAL_HEADER) &&
           type <= MLTL_FLOAT && is_register(code, type, field(signal, MLTL_SIGNAL_REGISTER)) &&
           binding <= MLTL_BIND_ATOM &&
           (binding == MLTL_BIND_NAME || field(signal, MLTL_SIGNAL_COLUMN) != MLTL_NO_COLUMN) &&
           members_end <= field(code, MLTL_MEMBERS);
}

static bool names_are_valid(const uint8_t *code) {
    for (uint32_t i = 0; i < field(code, MLTL_SIGNALS); i++)
        if (!signal_is_valid(code, mltl_record(code, MLTL_SIGNALS, i))) return false;
    for (uint32_t i = 0; i < field(code, MLTL_MEMBERS); i++)
        if (!is_string(code, mltl_record(code, MLTL_MEMBERS, i), MLTL_MEMBER_NAME)) return false;
    for (uint32_t i = 0; i < field(code, MLTL_REQUIREMENTS); i++) {
        const uint8_t *requirement = mltl_record(code, MLTL_REQUIREMENTS, i);
        if (!is_string(code, requirement, MLTL_REQUIREMENT_LABEL) ||
            !is_string(code, requirement, MLTL_REQUIREMENT_CONTRACT) ||
            field(requirement, MLTL_REQUIREMENT_ROLE) > MLTL_VERIFIED)
            return false;
    }
    return true;
}

static mltl_status check_instruction(const uint8_t *code, const uint8_t *instruction) {
    uint32_t op = field(instruction, MLTL_INSTRUCTION_OP);
    if (op >= MLTL_SIGNAL_OPS) return MLTL_MALFORMED;
    uint32_t types = signal_op_types[op];
    if (!is_register(code, types & 3u, field(instruction, MLTL_INSTRUCTION_RESULT)) ||
        !is_register_operand(code, types >> 2 & 3u, field(instruction, MLTL_INSTRUCTION_A)) ||
        !is_register_operand(code, types >> 4, field(instruction, MLTL_INSTRUCTION_B)))
        return MLTL_MALFORMED;
#ifndef MLTL_WITH_SQRT
    if (op == MLTL_OP_SQRT_FLOAT) return MLTL_NEEDS_SQRT;
#endif
#ifndef MLTL_WITH_POW
    if (op == MLTL_OP_POW_FLOAT) return MLTL_NEEDS_POW;
#endif
#ifndef MLTL_WITH_FMOD
    if (op == MLTL_OP_MOD_FLOAT) return MLTL_NEEDS_FMOD;
#endif
    return MLTL_OK;
}

/* A stream reads only earlier ones, so a single sweep in order visits operands first. */
static bool streams_are_valid(const uint8_t *code) {
    uint32_t listed = 0;
    for (uint32_t i = 0; i < field(code, MLTL_STREAMS); i++) {
        const uint8_t *stream = mltl_record(code, MLTL_STREAMS, i);
        uint32_t op = field(stream, MLTL_STREAM_OPCODE), upper = field(stream, MLTL_STREAM_UPPER);
        uint32_t a = field(stream, MLTL_STREAM_A), b = field(stream, MLTL_STREAM_B);
        if (op >= MLTL_STREAM_OPS || field(stream, MLTL_STREAM_LOWER) > upper) return false;
        if (op == MLTL_OP_ATOM) {
            if (!is_register_operand(code, MLTL_BOOL, a)) return false;
        } else if (op == MLTL_OP_COUNT) {
            if (a != listed || b > field(code, MLTL_OPERANDS) - listed || b > MLTL_MAX_COUNTED || upper > b)
                return false;
            while (b--)
                if (field(mltl_record(code, MLTL_OPERANDS, listed++), 0) / 2u >= i) return false;
        } else if (a / 2u >= i || b / 2u >= i) {
            return false;
        }
    }
    return true;
}

static bool reports_are_valid(const uint8_t *code) {
    uint32_t count = field(code, MLTL_REPORTS);
    uint64_t least_key = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *report = mltl_record(code, MLTL_REPORTS, i);
        uint32_t source = field(report, MLTL_REPORT_SOURCE), id = field(report, MLTL_REPORT_ID);
        uint32_t operand = field(report, MLTL_REPORT_OPERAND);
        uint64_t key = (uint64_t)source << 32 | id;
        if (key < least_key || id >= count || source > field(code, MLTL_STREAMS)) return false;
        if (source ? operand / 2u != source - 1u : !is_register_operand(code, MLTL_BOOL, operand)) return false;
        /* Each requirement names its one report, so none is reported twice or never. */
        if (field(mltl_record(code, MLTL_REQUIREMENTS, id), MLTL_REQUIREMENT_REPORT) != i) return false;
        least_key = key + 1u;
    }
    return true;
}

mltl_status mltl_validate(const uint8_t *code, size_t size) {
    mltl_status status = check_envelope(code, size);
    if (status != MLTL_OK) return status;
    if (field(code, MLTL_REPORTS) != field(code, MLTL_REQUIREMENTS) || !names_are_valid(code) ||
        !streams_are_valid(code) || !reports_are_valid(code))
        return MLTL_MALFORMED;
    for (uint32_t i = 0; status == MLTL_OK && i < field(code, MLTL_INSTRUCTIONS); i++)
        status = check_instruction(code, mltl_record(code, MLTL_INSTRUCTIONS, i));
    return status;
}
