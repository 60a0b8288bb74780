/* Tells the operator, at start and at each reload, what the config asks for and will not get. */
#ifndef OCL_GATEWAY_SHORTFALL_H
#define OCL_GATEWAY_SHORTFALL_H

#include "engine/gateway/gateway.h"

void shortfall_report(const struct gateway *gateway);

#endif
