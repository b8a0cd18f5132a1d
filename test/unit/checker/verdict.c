#include "verdict.h"

#include <stdarg.h>
#include <stdio.h>

Verdict verdict;

void convict(Fault fault, const char *format, ...)
{
    if (verdict.fault != NO_FAULT)
        return;
    verdict.fault = fault;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict.text, sizeof verdict.text, format, arguments);
    va_end(arguments);
}
