#include "clearway/collision/world.hpp"
