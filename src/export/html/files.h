// The files of src/page, as zero-terminated text. cmake/page.cmake defines them.
#pragma once

extern const unsigned char page_markup[];
extern const unsigned char page_style[];
extern const unsigned char page_script[];
