#include "operators.h"

op_t ops[OP_COUNT];

#define OPERATOR_ROW(ID, name) ops[OP_##ID] = name##_operator;

__attribute__((constructor)) static void list_operators(void)
{
    OPERATORS(OPERATOR_ROW)
}

const op_t *find_op(const char *name)
{
    for (size_t i = 0; i < OP_COUNT; i++)
        if (strcmp(ops[i].name, name) == 0)
            return &ops[i];
    return NULL;
}
