# A scratch PostgreSQL server, from Debian's package. Source this, as root.

# Starts one in the empty directory $1, on the address $2, and exports what tests need to reach it.
start_postgres() {
    local bin port
    bin=$(find /usr/lib/postgresql -maxdepth 2 -name bin | sort --version-sort | tail -n 1)
    port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    GC_STORE_PASSWORD=$(od -An -N12 -tx1 /dev/urandom | tr -d ' ')
    chown postgres "$1"
    (
        cd "$1"
        # A locale that does not sort by bytes, as most servers have.
        runuser -u postgres -- "$bin/initdb" --no-sync --auth=scram-sha-256 --auth-local=peer \
            --encoding=UTF8 --locale=C.UTF-8 --locale-provider=icu --icu-locale=en data
        echo "host all all samenet scram-sha-256" >>data/pg_hba.conf
        runuser -u postgres -- "$bin/pg_ctl" start --wait --pgdata data --log log --options \
            "-h $2 -p $port -k $1 -c fsync=off -c max_connections=300"
        runuser -u postgres -- psql --host "$1" --port "$port" --set ON_ERROR_STOP=1 <<SQL
CREATE ROLE gascity LOGIN PASSWORD '$GC_STORE_PASSWORD';
CREATE ROLE mighty LOGIN SUPERUSER PASSWORD '$GC_STORE_PASSWORD';
CREATE DATABASE gascity OWNER gascity;
SQL
    ) >/dev/null
    export GC_STORE_PASSWORD GC_TEST_POSTGRES="postgresql://gascity@$2:$port/gascity"
}

stop_postgres() {
    local pid
    pid=$(head -n 1 "$1/data/postmaster.pid" 2>/dev/null) || return 0
    kill -QUIT "$pid"
    while [ -e "$1/data/postmaster.pid" ]; do sleep 0.1; done
}
