/* Tells the operator, at start and at each reload, what the config asks for and will not get. */
#ifndef OCL_GATEWAY_WARNINGS_H
#define OCL_GATEWAY_WARNINGS_H

#include "engine/gateway/runtime/runtime.h"

void warnings_log(const struct runtime *runtime);

#endif
