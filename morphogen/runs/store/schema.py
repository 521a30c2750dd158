"""The tables of a run. docs/formats.md explains them."""

RUN_FILE = "run.sqlite"
RUN_FORMAT = 3
APPLICATION_ID = int.from_bytes(b"morf")

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {RUN_FORMAT};
CREATE TABLE settings (
    id INTEGER PRIMARY KEY, generation INTEGER NOT NULL, experiment TEXT NOT NULL, versions TEXT NOT NULL,
    plugins TEXT NOT NULL
);
CREATE TABLE ancestor (robot TEXT NOT NULL);
CREATE TABLE state (ledger TEXT NOT NULL, search TEXT NOT NULL);
CREATE TABLE generations (
    generation INTEGER PRIMARY KEY, best REAL, mean REAL, species INTEGER NOT NULL, population INTEGER NOT NULL,
    simulated_seconds REAL NOT NULL, fidelity TEXT NOT NULL, engine TEXT, hz INTEGER, forecasts INTEGER,
    agreement REAL, evaluations INTEGER NOT NULL
);
CREATE TABLE timings (generation INTEGER PRIMARY KEY, seconds REAL NOT NULL);
CREATE TABLE individuals (
    id INTEGER PRIMARY KEY, born INTEGER NOT NULL, parents TEXT NOT NULL, mutations TEXT NOT NULL
);
CREATE TABLE genomes (individual INTEGER PRIMARY KEY, genome BLOB NOT NULL, learnt TEXT NOT NULL);
CREATE TABLE species (
    generation INTEGER NOT NULL, id INTEGER NOT NULL, improved INTEGER NOT NULL, record REAL,
    PRIMARY KEY (generation, id)
) WITHOUT ROWID;
CREATE TABLE members (
    generation INTEGER NOT NULL, individual INTEGER NOT NULL, species INTEGER NOT NULL,
    status TEXT NOT NULL, reason TEXT, basis TEXT, score REAL, fitness REAL, trials INTEGER NOT NULL,
    genes INTEGER NOT NULL, links INTEGER NOT NULL, limbs INTEGER NOT NULL, terms TEXT, descriptors TEXT,
    PRIMARY KEY (generation, individual)
) WITHOUT ROWID;
CREATE TABLE hearings (
    generation INTEGER NOT NULL, individual INTEGER NOT NULL, purpose TEXT NOT NULL, judged REAL, screened REAL
);
CREATE TABLE elites (
    individual INTEGER PRIMARY KEY, fitness REAL, trials INTEGER NOT NULL, descriptors TEXT NOT NULL,
    held_out_fitness REAL, held_out_trials INTEGER, held_out_descriptors TEXT
);
CREATE TABLE champions (
    generations INTEGER PRIMARY KEY, individual INTEGER NOT NULL, fitness REAL, speed REAL,
    trials INTEGER NOT NULL, robot TEXT NOT NULL, verdict TEXT NOT NULL, tasks TEXT NOT NULL
);
"""
