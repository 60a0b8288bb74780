/* Keys by their names in the DOM, such as "Enter", "a" or "Control+a". */
#ifndef OCL_TOOLS_WEB_BROWSER_KEYS_H
#define OCL_TOOLS_WEB_BROWSER_KEYS_H

#include "stdlib/base/buf.h"

/* Appends the parameters of Input.dispatchKeyEvent. False if there is no such key. The chord must
 * end in a NUL. */
MUST_USE bool keys_put_event(struct buf *params, struct str chord, bool down);

#endif
