"""Names for the kinds of array that estimators pass around."""

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Integers = NDArray[np.intp]
type Mask = NDArray[np.bool_]
