//go:build unix

package warehousetest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/sqlimpact/sqlimpact/internal/warehouse"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/postgres"
	"github.com/sqlimpact/sqlimpact/internal/warehouse/trino"
)

const (
	// Password is that of the owner on the PostgreSQL server. It needs escaping wherever it is written.
	Password = "s3cr3t p@ss/'{{word"

	startLimit = 8 * time.Minute
	// nobody runs PostgreSQL when the tests run as root, which it refuses.
	nobody = 65534
)

var errNotInstalled = errors.New("is not installed")

// server is a database server on loopback. Each is started once, by the first test that needs it.
type server struct {
	dir  string
	port int
	// leash is the input of the shell that runs the server. It closes when the tests end, however they end.
	leash *os.File
}

var (
	postgresServer = sync.OnceValues(startPostgres)
	trinoServer    = sync.OnceValues(startTrino)
)

// leashed runs its arguments until its input closes, then sends them the signal $STOP and removes the folder $DIR.
const leashed = `"$@" </dev/null & server=$!; read -r _; kill -s "$STOP" $server; wait; rm -rf "$DIR"`

func newServer(name string) (*server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	port := listener.Addr().(*net.TCPAddr).Port
	dir, err := os.MkdirTemp("", "warehousetest-"+name+"-")
	return &server{dir: dir, port: port}, errors.Join(err, listener.Close())
}

// start runs the server, and waits until ready succeeds.
func (s *server) start(user *syscall.Credential, stop string, ready func(context.Context) error, arguments ...string) error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	input, leash, err := os.Pipe()
	if err != nil {
		return err
	}
	s.leash = leash
	command := exec.Command("sh", append([]string{"-c", leashed, "sh"}, arguments...)...)
	command.Dir, command.Env = s.dir, append(os.Environ(), "DIR="+s.dir, "STOP="+stop)
	command.Stdin, command.Stdout, command.Stderr = input, log, log
	// In a group of its own, the shell survives Ctrl-C to stop the server.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: user}
	if err := errors.Join(command.Start(), input.Close(), log.Close()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), startLimit)
	defer cancel()
	for err = ready(ctx); err != nil; err = ready(ctx) {
		if ctx.Err() != nil {
			printed, _ := os.ReadFile(log.Name())
			return fmt.Errorf("%s did not start: %w\n%s", arguments[0], err, printed[max(len(printed)-4000, 0):])
		}
		time.Sleep(200 * time.Millisecond)
	}
	return nil
}

// find returns the real path of a program: the one under the first of the prefixes that has it, or else the one on PATH.
func find(program string, prefixes ...string) (string, error) {
	for _, prefix := range prefixes {
		if found, _ := filepath.Glob(filepath.Join(prefix, "bin", program)); prefix != "" && len(found) > 0 {
			return filepath.EvalSymlinks(found[len(found)-1])
		}
	}
	found, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%s %w", program, errNotInstalled)
	}
	return filepath.EvalSymlinks(found)
}

func startPostgres() (*server, error) {
	initdb, err := find("initdb", os.Getenv("SQLIMPACT_TEST_POSTGRES"), "/usr/lib/postgresql/*")
	if err != nil {
		return nil, err
	}
	s, err := newServer("postgres")
	if err != nil {
		return nil, err
	}
	var user *syscall.Credential
	if os.Geteuid() == 0 {
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		err = os.Chown(s.dir, nobody, nobody)
	}
	if err := errors.Join(err, os.WriteFile(filepath.Join(s.dir, "password"), []byte(Password), 0o644)); err != nil {
		return nil, err
	}
	command := exec.Command(initdb, "--pgdata=data", "--username=owner", "--pwfile=password", "--auth=md5", "--no-sync",
		"--encoding=UTF8", "--locale=C")
	command.Dir, command.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: user}
	if printed, err := command.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb: %w\n%s", err, printed)
	}
	ready := func(ctx context.Context) error { return run(ctx, s.openPostgres, "postgres", "select 1") }
	return s, s.start(user, "QUIT", ready, filepath.Join(filepath.Dir(initdb), "postgres"), "-D", "data",
		"-h", "127.0.0.1", "-p", strconv.Itoa(s.port), "-k", "", "-F", "-N", "300", "-c", "timezone=UTC")
}

func startTrino() (*server, error) {
	launcher, err := find("trino-server", os.Getenv("SQLIMPACT_TEST_TRINO"))
	if err != nil {
		return nil, err
	}
	// The launcher would take whichever Java is on PATH. The conda package has its own.
	prefix := filepath.Dir(filepath.Dir(launcher))
	home := filepath.Join(prefix, "opt", "trino-server")
	s, err := newServer("trino")
	if err != nil {
		return nil, err
	}
	config := fmt.Sprintf(`coordinator=true
node.environment=test
node.internal-address=127.0.0.1
node.bind-ip=127.0.0.1
http-server.http.port=%d
http-server.log.enabled=false
http-server.process-forwarded=true
discovery.uri=http://127.0.0.1:%[1]d
catalog.management=dynamic
catalog.store=memory
web-ui.enabled=false
`, s.port)
	// Loading only the one plugin saves most of the time to start.
	err = errors.Join(
		os.WriteFile(filepath.Join(s.dir, "config.properties"), []byte(config), 0o644),
		os.Mkdir(filepath.Join(s.dir, "plugin"), 0o755),
		os.Symlink(filepath.Join(home, "plugin", "memory"), filepath.Join(s.dir, "plugin", "memory")),
	)
	if err != nil {
		return nil, err
	}
	ready := func(ctx context.Context) error {
		return run(ctx, s.openTrino, "system", "select count(*) from system.runtime.nodes")
	}
	return s, s.start(nil, "KILL", ready, filepath.Join(prefix, "bin", "java"), "-Xmx2g", "-XX:+UseG1GC",
		"-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m", "-Djdk.attach.allowAttachSelf=true",
		"-Duser.timezone=UTC", "-Dconfig=config.properties", "-cp", filepath.Join(home, "lib", "*"),
		"io.trino.server.TrinoServer")
}

// opener connects to a database of a server as its owner.
type opener func(ctx context.Context, database string) (warehouse.Engine, error)

func (s *server) openPostgres(ctx context.Context, database string) (warehouse.Engine, error) {
	spellings, err := warehouse.SQLFor("postgres")
	if err != nil {
		return nil, err
	}
	return postgres.Open(ctx, spellings, postgres.Config{DSN: s.postgresDSN(database), Connections: 1})
}

func (s *server) openTrino(ctx context.Context, catalog string) (warehouse.Engine, error) {
	spellings, err := warehouse.SQLFor("trino")
	if err != nil {
		return nil, err
	}
	return trino.Open(ctx, spellings, trino.Config{DSN: s.trinoDSN(catalog)})
}

func (s *server) postgresDSN(database string) string {
	return fmt.Sprintf("postgres://%s@127.0.0.1:%d/%s?sslmode=disable", url.UserPassword("owner", Password), s.port, database)
}

func (s *server) trinoDSN(catalog string) string {
	return fmt.Sprintf("http://owner@127.0.0.1:%d?catalog=%s&timezone=UTC", s.port, catalog)
}

// run runs one statement on a connection of its own.
func run(ctx context.Context, open opener, database, statement string) error {
	engine, err := open(ctx, database)
	if err != nil {
		return err
	}
	return errors.Join(engine.Exec(ctx, statement), engine.Close())
}
