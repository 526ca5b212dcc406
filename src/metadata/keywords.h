// The types that C# has keywords for. The results are constant strings, and any thread may ask.
#pragma once

#include "metadata/signature.h"

// "int" for "System.Int32"; NULL for a type without a keyword.
const char *keyword_of_type(struct span full_name);
// "int" and "System.Int32" for ELEMENT_I4; NULL for an element that is not a type by itself.
const char *keyword_of_element(enum element_type element);
// The reverse of the next; 0 for any other name.
enum element_type element_of_type(struct span full_name);
const char *full_name_of_element(enum element_type element);
