/* What the action "act" can do to a page. Clicks and keys are real input events, as a person's are.
 */
#ifndef OCL_TOOLS_WEB_BROWSER_GESTURES_H
#define OCL_TOOLS_WEB_BROWSER_GESTURES_H

#include "engine/tools/web/browser/action.h"

/* Makes the gesture that the argument "kind" names, then shows the page. */
action_step gesture_make;

#endif
