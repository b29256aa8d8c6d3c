noisegate_layer(gate LINKS util)
