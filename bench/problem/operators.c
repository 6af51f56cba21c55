#include "operators.h"

op_t ops[OP_COUNT];

#define OPERATOR_ROW(ID, name) ops[OP_##ID] = name##_operator;

__attribute__((constructor)) static void list_operators(void)
{
    OPERATORS(OPERATOR_ROW)
}
