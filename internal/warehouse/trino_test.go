//go:build unix

package warehouse_test

import (
	"encoding/base64"
	"encoding/pem"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/connect"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/warehousetest"
)

// gateway puts TLS and a log-in before the Trino server, and returns the settings of a profile that reaches it.
func gateway(t *testing.T, db *warehousetest.Database) map[string]any {
	t.Helper()
	cluster, err := url.Parse(db.DSN)
	must(t, err)
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: cluster.Scheme, Host: cluster.Host})
		r.SetXForwarded()
		r.Out.Header.Del("Authorization")
	}}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given := r.Header.Get("Authorization")
		if _, password, _ := r.BasicAuth(); password != warehousetest.Password && given != "Bearer t0ken" {
			http.Error(w, "denied: "+password+" "+given, http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	certificate := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return map[string]any{"port": server.URL[strings.LastIndex(server.URL, ":")+1:], "cert": certificate}
}

func TestTrinoLogIn(t *testing.T) {
	onEngines(t, []string{connect.Trino}, func(t *testing.T, db *warehousetest.Database) {
		reach := gateway(t, db)
		with := func(settings map[string]any) connect.Options {
			maps.Copy(settings, reach)
			return db.With(t, settings)
		}
		for _, settings := range []map[string]any{
			{"method": "ldap", "password": warehousetest.Password, "timezone": "Asia/Tokyo"},
			{"method": "jwt", "jwt_token": "t0ken", "timezone": "Asia/Tokyo", "session_properties.query_max_run_time": "1h"},
		} {
			s := open(t, db, with(settings))
			s.expect("select current_user, current_timezone() from "+s.table("one", "select 1 as a"), "owner|Asia/Tokyo")
			s.finish()
		}

		_, err := connect.Open(t.Context(), with(map[string]any{"method": "ldap", "password": "hunter2"}))
		if !errors.Is(err, warehouse.ErrUnavailable) || !strings.Contains(err.Error(), "401") {
			t.Fatalf("with a wrong password: %v", err)
		}
		for _, secret := range []string{"hunter2", base64.StdEncoding.EncodeToString([]byte("owner:hunter2"))} {
			if strings.Contains(err.Error(), secret) {
				t.Errorf("the password shows: %v", err)
			}
		}
	})
}
