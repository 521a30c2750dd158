"""Measure how near evaluation comes to the speed of the engine. Run it on an idle machine.

Rivals take turns, and each figure is the median over the rounds, so that a busy moment hits all alike.
The comparison with AntBulletEnv needs: pip install --no-deps pybullet_envs_gymnasium
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import median

import gymnasium
import numpy as np

import morphogen as mg
from morphogen.creature.brain import Network, observation_names
from morphogen.encodings.developmental.condition import Condition
from morphogen.encodings.developmental.develop import develop
from morphogen.encodings.developmental.genes import MOTOR_SLOT, Cell, Gene, Limb, Rhythm, Segment, Synapse
from morphogen.encodings.developmental.settings import EncodingSettings
from morphogen.evaluation.evaluator import LocalEvaluator
from morphogen.evaluation.outcome import Job
from morphogen.evaluation.rollout import run_job
from morphogen.physics.bullet import BulletSimulation
from morphogen.physics.native import pybullet
from morphogen.physics.settings import CONTROL_HZ, CONTROL_STEP, Physics
from morphogen.tasks.rules import Rules
from morphogen.tasks.trial import draw_trial

FLAT = mg.load_task("flat")
STEPS = round((FLAT.settle + FLAT.duration) * CONTROL_HZ)


def centipede(links: int):
    """A walker with five links to a segment."""
    effects = [
        (Condition(trunk=(0, links / 40)), Segment(0.25, 0.04, 1.5)),
        (Condition(depth=(0, 0.6)), Limb(0.15, 0.025, 0.0, 0.6, 1.57, -1.57)),
        (Condition(), Rhythm(1.5, 3.14, 1.57, 3.14)),
        (Condition(), Cell(MOTOR_SLOT, 0.0, 0.02)),
        (Condition(depth=(0.2, 1)), Synapse("self", "rhythm", MOTOR_SLOT, 0.45)),
    ]
    creature = develop(tuple(Gene(n, *gene) for n, gene in enumerate(effects, 1)), EncodingSettings(max_links=links))
    assert len(creature.body.parts) == links
    return creature


def job_for(robot, trial: int = 0) -> Job:
    return Job(robot.body, robot.controller, Rules.of(FLAT), Physics(), draw_trial(FLAT, 0, trial))


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def in_turns(rivals: dict[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    readings = [{name: measure() for name, measure in rivals.items()} for _ in range(rounds + 1)][1:]
    return {name: median(reading[name] for reading in readings) for name in rivals}


def build(world: BulletSimulation, job: Job) -> None:
    ground = job.rules.ground(np.random.default_rng(0))
    world.reset(job.body, job.physics, ground, job.trial.friction, job.trial.heading, 0.005)


def plain_loop(world: BulletSimulation, job: Job) -> None:
    """What a first script would do: a call for each joint, each link and each physics step. It scores nothing."""
    build(world, job)
    robot, client, joints = world.robot, world.client, job.body.joints
    pybullet.setPhysicsEngineParameter(fixedTimeStep=1 / job.physics.hz, numSubSteps=0, physicsClientId=client)
    network, observation = Network(job.body, job.controller, CONTROL_STEP), np.zeros(len(observation_names(job.body)))
    gain = 1 / (job.physics.hz * job.physics.servo_time)
    for step in range(STEPS):
        pybullet.getBasePositionAndOrientation(robot, client)
        for link in range(len(joints)):
            pybullet.getJointState(robot, link, client)
            pybullet.getLinkState(robot, link, physicsClientId=client)
            pybullet.getContactPoints(robot, linkIndexA=link, physicsClientId=client)
        phase = 2 * np.pi * job.controller.frequency * step * CONTROL_STEP
        observation[:2] = np.sin(phase), np.cos(phase)
        for link, (joint, command) in enumerate(zip(joints, network.step(observation), strict=True)):
            pybullet.setJointMotorControl2(
                robot,
                link,
                pybullet.POSITION_CONTROL,
                command * joint.limit,
                force=joint.torque,
                positionGain=gain,
                physicsClientId=client,
            )
        for _ in range(job.physics.hz // CONTROL_HZ):
            pybullet.stepSimulation(client)


def bare_stepping(world: BulletSimulation, job: Job, targets: list[np.ndarray]) -> float:
    build(world, job)
    for each in targets:
        world.step(each)
    return world.engine_seconds


def evaluation(rounds: int) -> None:
    print("| body | bare stepping | evaluation | engine share | plain loop | MuJoCo | MuJoCo's lead |")
    world = BulletSimulation()
    robots = {f"{links} links": centipede(links) for links in (10, 20, 40)}
    for name, robot in (robots | {"champion-flat": mg.load_robot("champion-flat")}).items():
        job, poses = job_for(robot), []
        run_job(job, lambda episode, poses=poses: poses.append(episode._targets.copy()))
        targets = [poses[0]] * (STEPS - len(poses)) + poses

        def share(job: Job = job) -> float:
            started = time.thread_time()
            return run_job(job).engine_seconds / (time.thread_time() - started)

        rivals = {
            "bare": partial(bare_stepping, world, job, targets),
            "ours": partial(cpu_seconds, partial(run_job, job)),
            "share": share,
            "plain": partial(cpu_seconds, partial(plain_loop, world, job)),
            "mujoco": partial(cpu_seconds, partial(run_job, replace(job, physics=Physics(engine="mujoco")))),
        }
        bare, ours, inside, plain, mujoco = in_turns(rivals, rounds).values()
        print(
            f"| {name} | {1000 * bare:.0f} ms | {1000 * ours:.0f} ms | {inside:.0%} | {1000 * plain:.0f} ms "
            f"| {1000 * mujoco:.0f} ms | {ours / mujoco:.1f}x |"
        )


def steps_per_second(env: gymnasium.Env, count: int = 720) -> float:
    """Under random actions, with the resets that they bring."""
    actions = np.random.default_rng(0).uniform(-1, 1, (count, *env.action_space.shape)).astype(np.float32)
    env.reset(seed=0)
    started = time.process_time()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
    return count / (time.process_time() - started)


def environments(rounds: int) -> None:
    from pybullet_envs_gymnasium.gym_locomotion_envs import AntBulletEnv
    from pybullet_envs_gymnasium.scene_stadium import SinglePlayerStadiumScene

    class Ant(AntBulletEnv):
        def __init__(self, hz: int, iterations: int) -> None:
            super().__init__()
            self.hz, self.iterations = hz, iterations

        def create_single_player_scene(self, client):
            self.stadium_scene = SinglePlayerStadiumScene(client, 9.8, 1 / self.hz, self.hz // CONTROL_HZ)
            self.stadium_scene.cpp_world.numSolverIterations = self.iterations
            return self.stadium_scene

    print("| physics steps in a step | iterations | AntBulletEnv | quadruped | ratio |")
    for hz, iterations in ((120, 5), (240, 5), (240, 20)):
        ant = Ant(hz, iterations)
        ours = mg.LocomotionEnv("flat", "quadruped", {"physics.hz": hz, "physics.iterations": iterations})
        theirs, our = in_turns({env: partial(steps_per_second, env) for env in (ant, ours)}, rounds).values()
        engine = ant._p.getPhysicsEngineParameters()
        assert (engine["numSubSteps"], engine["numSolverIterations"]) == (hz // CONTROL_HZ, iterations)
        print(f"| {hz // CONTROL_HZ} at {hz} Hz | {iterations} | {theirs:,.0f} | {our:,.0f} | {our / theirs:.1f}x |")


def workers(rounds: int) -> None:
    champion = mg.load_robot("champion-flat")
    jobs = [job_for(champion, trial) for trial in range(12)]

    def clock_seconds(evaluator: LocalEvaluator) -> float:
        started = time.perf_counter()
        list(evaluator.run(jobs))
        return time.perf_counter() - started

    with LocalEvaluator(1) as one, LocalEvaluator(2) as two:
        alone, paired = in_turns({each: partial(clock_seconds, each) for each in (one, two)}, rounds).values()
    print(f"two workers over one: {alone / paired:.2f}x")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (evaluation, environments, workers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    for part in [parts[options.only]] if options.only else parts.values():
        part(options.rounds)
