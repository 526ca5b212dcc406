// The agent's arrival in a process, and its end. Each runs in the runtime's callback of that
// meaning, and the runtime makes no other callback until the first two have returned.
#pragma once

#include "clr/com.h"

// Any status but S_OK makes the runtime carry on without the agent.
hresult agent_launch(void *runtime, bool is_notification_only);
hresult agent_attach(void *runtime, bool is_notification_only);
// The runtime now sends events, and answers questions.
void agent_attach_complete(void);
void agent_shut_down(void);
