//! The host's resources as JavaScript objects.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::rc::Rc;

use rquickjs::class::{JsClass, Readable, Trace, Tracer};
use rquickjs::function::{Constructor, Rest, This};
use rquickjs::{
    Class, Ctx, Exception, FromJs, Function, JsLifetime, Object, Persistent, Result, Symbol, Value,
};

use crate::wire::{Native, Wire};

thread_local! {
    static PROTOTYPES: RefCell<Vec<(TypeId, Persistent<Object<'static>>)>> = RefCell::default();
}

/// Empty once its resource has been given away, disposed of or taken back.
pub struct Handle(RefCell<Option<Rc<dyn Any>>>);

/// A resource that an import borrows.
pub struct Lent<T>(pub Rc<T>);

impl<'js> Trace<'js> for Handle {
    fn trace<'a>(&self, _: Tracer<'a, 'js>) {}
}

// SAFETY: it holds no JavaScript value.
unsafe impl<'js> JsLifetime<'js> for Handle {
    type Changed<'to> = Self;
}

impl<'js> JsClass<'js> for Handle {
    const NAME: &'static str = "Handle";
    type Mutable = Readable;

    fn constructor(_: &Ctx<'js>) -> Result<Option<Constructor<'js>>> {
        Ok(None)
    }
}

impl<T: Any> Wire for Lent<T> {
    fn to_js<'js>(self, _: &Ctx<'js>) -> Result<Value<'js>> {
        unreachable!("no import returns a borrow")
    }

    fn from_js<'js>(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let held = Class::<Handle>::from_js(ctx, value)?.borrow().0.borrow().clone();
        held.and_then(|it| it.downcast().ok()).map(Self).ok_or_else(|| expired(ctx))
    }
}

pub fn wrap<'js>(ctx: &Ctx<'js>, resource: Rc<dyn Any>, methods: &[Native]) -> Result<Value<'js>> {
    let kind = (*resource).type_id();
    let known = PROTOTYPES.with_borrow(|all| all.iter().find(|it| it.0 == kind).cloned());
    let prototype = match known {
        Some((_, prototype)) => prototype.restore(ctx)?,
        None => {
            let made = prototype(ctx, methods)?;
            PROTOTYPES.with_borrow_mut(|all| all.push((kind, Persistent::save(ctx, made.clone()))));
            made
        }
    };
    Class::instance_proto(Handle(RefCell::new(Some(resource))), prototype).map(Class::into_value)
}

pub fn take<'js, T: Any>(ctx: &Ctx<'js>, value: Value<'js>) -> Result<T> {
    let held = Class::<Handle>::from_js(ctx, value)?.borrow().0.take();
    held.and_then(|it| Rc::into_inner(it.downcast().ok()?)).ok_or_else(|| expired(ctx))
}

fn prototype<'js>(ctx: &Ctx<'js>, methods: &[Native]) -> Result<Object<'js>> {
    let prototype = Object::new(ctx.clone())?;
    for &(name, run) in methods {
        let method = move |ctx: Ctx<'js>, own: This<Value<'js>>, mut given: Rest<Value<'js>>| {
            given.insert(0, own.0);
            run(&ctx, &given)
        };
        prototype.set(name, Function::new(ctx.clone(), method)?)?;
    }
    let dispose = |own: This<Class<'js, Handle>>| drop(own.borrow().0.take());
    let key: Symbol = ctx.globals().get::<_, Object>("Symbol")?.get("dispose")?;
    prototype.set(key, Function::new(ctx.clone(), dispose)?)?;
    Ok(prototype)
}

fn expired(ctx: &Ctx) -> rquickjs::Error {
    Exception::throw_type(ctx, "this handle is used up, or its call has ended; get a new one")
}

macro_rules! resource {
    ($ty:ty; $($method:expr),*) => {
        $crate::wire::wire!($ty, own, ctx, value,
            {
                const METHODS: &[$crate::wire::Native] = &[$($method),*];
                $crate::handles::wrap(ctx, std::rc::Rc::new(own), METHODS)
            },
            $crate::handles::take(ctx, value)
        );
    };
}

pub(crate) use resource;
