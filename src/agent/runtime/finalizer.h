// Finds out whether the finalizer thread is stuck, which keeps every dead dynamic method from being
// freed. Only the housekeeping thread calls this.
#pragma once

void finalizer_forget(void);
// Stops the program for an instant, to see which finalizer is running. If it is the same as at the
// look before, that is recorded.
void finalizer_look(void);
