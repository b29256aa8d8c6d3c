noisegate_layer(report LINKS config)
include(html/assets.cmake)
