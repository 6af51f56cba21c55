#include "fault.h"

#include <stdarg.h>
#include <stdio.h>

void fault_describe(fault_t *fault, const char *format, ...)
{
    fault_t described;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(described.message, sizeof described.message, format, arguments);
    va_end(arguments);
    *fault = described;
}
