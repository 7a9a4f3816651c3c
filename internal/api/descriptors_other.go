//go:build !unix

package api

import "math"

func maxDescriptors() int { return math.MaxInt32 }
