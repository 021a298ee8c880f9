#include "kdl/kdl_arm.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <kdl/chainfksolverpos_recursive.hpp>
#include <kdl/chainiksolvervel_wdls.hpp>
#include <kdl/chainjnttojacsolver.hpp>
#include <memory>

using namespace KDL;

struct kdl_arm {
    Chain chain;
    Frame pending, tool_to_sensor;
    std::unique_ptr<ChainFkSolverPos_recursive> forward;
    std::unique_ptr<ChainJntToJacSolver> differential;
    std::unique_ptr<ChainIkSolverVel_wdls> wdls;
    JntArray positions, speeds;
    Jacobian jacobian;
    Frame tip;
};

static Vector vector_of(const double *v)
{
    return Vector(v[0], v[1], v[2]);
}

static Frame frame_of(const kdl_placement *at)
{
    return Frame(Rotation::RPY(at->rpy[0], at->rpy[1], at->rpy[2]), vector_of(at->xyz));
}

static Frame frame_of(const kdl_frame *plain)
{
    Frame frame(vector_of(plain->position));
    std::copy_n(plain->rotation, 9, frame.M.data);
    return frame;
}

static kdl_frame plain_frame(const Frame &frame)
{
    kdl_frame plain;
    std::copy_n(frame.M.data, 9, plain.rotation);
    std::copy_n(frame.p.data, 3, plain.position);
    return plain;
}

static const JntArray &at(kdl_arm *arm, const double *positions)
{
    std::copy_n(positions, arm->positions.rows(), arm->positions.data.data());
    return arm->positions;
}

kdl_arm *kdl_create(void)
{
    return new kdl_arm;
}

/* Fixed joints are folded into their neighbours, so that the baseline has the least to do. */
void kdl_add(kdl_arm *arm, kdl_joint type, const kdl_placement *origin, const double axis[3])
{
    Frame frame =
        arm->pending * (type == KDL_FIXED_REVERSED ? frame_of(origin).Inverse() : frame_of(origin));
    arm->pending = frame;
    if (type != KDL_TURNS && type != KDL_SLIDES)
        return;
    Joint joint(frame.p, frame.M * vector_of(axis),
                type == KDL_TURNS ? Joint::RotAxis : Joint::TransAxis);
    arm->chain.addSegment(Segment(joint, frame));
    arm->pending = Frame::Identity();
}

void kdl_finish(kdl_arm *arm, const kdl_placement *tool, const kdl_placement *sensor)
{
    arm->tool_to_sensor = frame_of(tool).Inverse() * frame_of(sensor);
    unsigned count = arm->chain.getNrOfJoints();
    if (count == 0)
        return;
    Segment &last = arm->chain.segments.back();
    last = Segment(last.getJoint(), last.getFrameToTip() * arm->pending * frame_of(tool));
    arm->forward.reset(new ChainFkSolverPos_recursive(arm->chain));
    arm->differential.reset(new ChainJntToJacSolver(arm->chain));
    arm->wdls.reset(new ChainIkSolverVel_wdls(arm->chain));
    arm->wdls->setLambda(0.01);
    arm->positions.resize(count);
    arm->speeds.resize(count);
    arm->jacobian.resize(count);
}

void kdl_destroy(kdl_arm *arm)
{
    delete arm;
}

kdl_frame kdl_forward(kdl_arm *arm, const double *positions)
{
    arm->forward->JntToCart(at(arm, positions), arm->tip);
    return plain_frame(arm->tip);
}

kdl_frame kdl_frame_of_pose(const double *pose)
{
    double length = Eigen::Vector4d(pose + 3).norm();
    return plain_frame(Frame(Rotation::Quaternion(pose[3] / length, pose[4] / length,
                                                  pose[5] / length, pose[6] / length),
                             vector_of(pose)));
}

void kdl_jacobian(kdl_arm *arm, const double *positions, double *columns)
{
    arm->differential->JntToJac(at(arm, positions), arm->jacobian);
    std::copy_n(arm->jacobian.data.data(), arm->jacobian.data.size(), columns);
}

double kdl_least_singular_value(kdl_arm *arm, const double *positions, double lever)
{
    arm->differential->JntToJac(at(arm, positions), arm->jacobian);
    arm->jacobian.data.bottomRows<3>() *= lever;
    Eigen::MatrixXd square = arm->jacobian.data.lazyProduct(arm->jacobian.data.transpose());
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(square, Eigen::EigenvaluesOnly);
    int least = std::max(6 - int(arm->positions.rows()), 0);
    return std::sqrt(std::max(solver.eigenvalues()[least], 0.0));
}

/* Through a quaternion, as KDL's own rotation vector is 0 below a microradian. */
void kdl_difference(const kdl_frame *from, const kdl_frame *to, double difference[6])
{
    Frame a = frame_of(from), b = frame_of(to);
    Vector axis, moved = b.p - a.p;
    double w;
    (b.M * a.M.Inverse()).GetQuaternion(axis[0], axis[1], axis[2], w);
    double sine = std::sqrt(dot(axis, axis));
    double scale = sine > 0 ? std::copysign(2 * std::atan2(sine, std::abs(w)) / sine, w) : 0;
    for (int i = 0; i < 3; i++) {
        difference[i] = moved[i];
        difference[3 + i] = scale * axis[i];
    }
}

void kdl_reading(const kdl_arm *arm, const kdl_frame *tool, const double load[6],
                 const double weight[3], const double center[3], double reading[6])
{
    Frame point = frame_of(tool), sensor = point * arm->tool_to_sensor;
    Wrench at_base = Frame(point.p) * Wrench(vector_of(load), vector_of(load + 3)) +
                     Frame(sensor * vector_of(center)) * Wrench(vector_of(weight), Vector::Zero());
    Wrench read = sensor.Inverse(at_base);
    for (int i = 0; i < 6; i++)
        reading[i] = read[i];
}

void kdl_solve_damped(kdl_arm *arm, const double *positions, const double twist[6], double damping,
                      double *speeds)
{
    using Square = Eigen::Matrix<double, 6, 6>;
    using Six = Eigen::Matrix<double, 6, 1>;
    arm->forward->JntToCart(at(arm, positions), arm->tip);
    arm->differential->JntToJac(arm->positions, arm->jacobian);
    const auto &j = arm->jacobian.data;
    Square square = j.lazyProduct(j.transpose()) + damping * Square::Identity();
    Six solved = square.llt().solve(Six(twist));
    Eigen::Map<Eigen::VectorXd>(speeds, j.cols()) = j.transpose().lazyProduct(solved);
}

void kdl_solve_wdls(kdl_arm *arm, const double *positions, const double twist[6], double *speeds)
{
    arm->forward->JntToCart(at(arm, positions), arm->tip);
    arm->wdls->CartToJnt(arm->positions, Twist(vector_of(twist), vector_of(twist + 3)),
                         arm->speeds);
    std::copy_n(arm->speeds.data.data(), arm->speeds.rows(), speeds);
}
