package postgres

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// lockKey gives the two halves of a run's advisory lock, as pg_locks shows them.
func lockKey(run string) (uint32, uint32) {
	sum := sha256.Sum256([]byte(run))
	return binary.BigEndian.Uint32(sum[:]) >> 1, binary.BigEndian.Uint32(sum[4:]) >> 1
}

// Register implements warehouse.Registrar. The lock is a transaction's, since behind a pooler a session is not ours to
// keep. That transaction holds no snapshot while it idles, so it does not hold back vacuum.
func (e *Engine) Register(ctx context.Context, run string) error {
	connection, err := e.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.registration = connection.Hijack()
	class, object := lockKey(run)
	_, err = e.registration.PgConn().Exec(ctx, fmt.Sprintf(`begin isolation level read committed, read only;
		select pg_catalog.set_config(name, '0', true) from pg_catalog.pg_settings
		where name in ('idle_in_transaction_session_timeout', 'transaction_timeout');
		select pg_catalog.pg_advisory_xact_lock(%d, %d)`, class, object)).ReadAll()
	return err
}

// Alive implements warehouse.Registrar.
func (e *Engine) Alive(ctx context.Context, run string) (bool, error) {
	class, object := lockKey(run)
	rows, err := e.Query(ctx, fmt.Sprintf(
		"select 1 from pg_catalog.pg_locks where locktype = 'advisory' and classid = %d and objid = %d", class, object))
	return len(rows.Cells) > 0, err
}

// unregistered reports whether the run was registered and no longer is.
func (e *Engine) unregistered(ctx context.Context) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.registration != nil && e.registration.Ping(context.WithoutCancel(ctx)) != nil
}
