#include "operators.h"

#define OPERATOR_ROW(ID, name) &name##_operator,
const op_t *ops[OP_COUNT + MAX_USER_OPERATORS] = {OPERATORS(OPERATOR_ROW)};

const op_t *find_op(const char *name)
{
    for (size_t i = 0; i < OP_COUNT; i++)
        if (strcmp(ops[i]->name, name) == 0)
            return ops[i];
    return NULL;
}
