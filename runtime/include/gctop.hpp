// libgctop's counted locks for C++11 and later. See libgctop(3).
//
// They work wherever std::mutex and std::shared_mutex do. A site is the name of the calling
// function unless one is given, so lock them with gctop::lock_guard: through std::lock_guard the
// caller is always the standard library.
#ifndef GCTOP_HPP
#define GCTOP_HPP

#include <gctop.h>

#include <system_error>

namespace gctop
{

namespace detail
{
inline void check(int error)
{
#ifdef __cpp_exceptions
    if (error)
        throw std::system_error(error, std::generic_category());
#else
    (void)error;
#endif
}
} // namespace detail

class mutex
{
  public:
    explicit mutex(const char *lock_class, const char *id = nullptr, const char *owner = nullptr)
    {
        detail::check(gctop_mutex_init(&counted, lock_class, id, owner));
    }
    mutex(const mutex &) = delete;
    mutex &operator=(const mutex &) = delete;
    ~mutex()
    {
        gctop_mutex_destroy(&counted);
    }

    void lock(const char *site = __builtin_FUNCTION())
    {
        detail::check(gctop_mutex_lock_static(&counted, site));
    }
    bool try_lock(const char *site = __builtin_FUNCTION())
    {
        return gctop_mutex_trylock_static(&counted, site) == 0;
    }
    void unlock()
    {
        gctop_mutex_unlock(&counted);
    }
    pthread_mutex_t *native_handle()
    {
        return &counted.mutex;
    }

  private:
    gctop_mutex counted{};
};

class shared_mutex
{
  public:
    explicit shared_mutex(const char *lock_class, const char *id = nullptr,
                          const char *owner = nullptr)
    {
        detail::check(gctop_rwlock_init(&counted, lock_class, id, owner));
    }
    shared_mutex(const shared_mutex &) = delete;
    shared_mutex &operator=(const shared_mutex &) = delete;
    ~shared_mutex()
    {
        gctop_rwlock_destroy(&counted);
    }

    void lock(const char *site = __builtin_FUNCTION())
    {
        detail::check(gctop_rwlock_wrlock_static(&counted, site));
    }
    bool try_lock()
    {
        return gctop_rwlock_trywrlock(&counted) == 0;
    }
    void unlock(const char *site = __builtin_FUNCTION())
    {
        gctop_rwlock_unlock_at(&counted, site);
    }
    void lock_shared(const char *site = __builtin_FUNCTION())
    {
        detail::check(gctop_rwlock_rdlock_at(&counted, site));
    }
    bool try_lock_shared()
    {
        return gctop_rwlock_tryrdlock(&counted) == 0;
    }
    void unlock_shared(const char *site = __builtin_FUNCTION())
    {
        gctop_rwlock_unlock_at(&counted, site);
    }

  private:
    gctop_rwlock counted{};
};

// Holds a gctop::mutex, or a gctop::shared_mutex for writing, until the end of the scope.
template <class Mutex> class lock_guard
{
  public:
    explicit lock_guard(Mutex &lock, const char *site = __builtin_FUNCTION()) : held(lock)
    {
        held.lock(site);
    }
    lock_guard(const lock_guard &) = delete;
    lock_guard &operator=(const lock_guard &) = delete;
    ~lock_guard()
    {
        held.unlock();
    }

  private:
    Mutex &held;
};

// Holds a gctop::shared_mutex for reading.
class shared_guard
{
  public:
    explicit shared_guard(shared_mutex &lock, const char *site = __builtin_FUNCTION())
        : held(lock), taken_at(site)
    {
        held.lock_shared(site);
    }
    shared_guard(const shared_guard &) = delete;
    shared_guard &operator=(const shared_guard &) = delete;
    ~shared_guard()
    {
        held.unlock_shared(taken_at);
    }

  private:
    shared_mutex &held;
    const char *taken_at;
};

} // namespace gctop

#endif
