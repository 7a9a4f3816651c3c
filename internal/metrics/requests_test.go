package metrics

import (
	"net/http"
	"slices"
	"testing"
)

func TestAFaultIsCountedApartFromAnOutageAndBothAreErrors(t *testing.T) {
	var requests Requests
	route := requests.Route("GET /")
	for _, status := range []int{http.StatusNotFound, http.StatusInternalServerError, http.StatusServiceUnavailable} {
		route.Observe(status, 0)
	}
	if outages := route.answers[slices.Index(statuses[:], http.StatusServiceUnavailable)].Load(); outages != 1 {
		t.Errorf("%d answers are counted as 503", outages)
	}
	if errors := requests.Totals("").Errors; errors != 2 {
		t.Errorf("%d answers are counted as errors", errors)
	}
}

func TestARedirectAndAnExpiredCursorAreNoErrors(t *testing.T) {
	var requests Requests
	route := requests.Route("GET /")
	route.Observe(http.StatusPermanentRedirect, 0)
	route.Observe(http.StatusGone, 0)
	if totals := requests.Totals(""); totals.Errors != 0 || totals.Requests != 2 {
		t.Errorf("%d of %d answers are counted as errors", totals.Errors, totals.Requests)
	}
}
