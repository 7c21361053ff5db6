package suggest

import "testing"

func TestClosest(t *testing.T) {
	candidates := []string{"orders", "order", "stg_customers", "main", "fail_on", "données"}
	for typed, want := range map[string]string{
		"ordres": "orders", "ORDER": "order", "stg_custmer": "stg_customers", "mian": "main", "fail-on": "fail_on",
		"donnees": "données", "payments": "", "x": "", "": "",
	} {
		if got := Closest(typed, candidates); got != want {
			t.Errorf("Closest(%q) = %q, want %q", typed, got, want)
		}
	}
}
