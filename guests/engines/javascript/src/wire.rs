//! WIT values as JavaScript values, and back.

use rquickjs::convert::Coerced;
use rquickjs::{Array, BigInt, Ctx, Exception, FromJs, IntoJs, Object, Result, TypedArray, Value};

/// A function of the host's or the engine's, by its name in JavaScript.
pub type Native = (&'static str, for<'js> fn(&Ctx<'js>, &[Value<'js>]) -> Result<Value<'js>>);

/// A module's name and its functions.
pub type Import = (&'static str, &'static [Native]);

pub trait Wire: Sized {
    fn to_js<'js>(self, ctx: &Ctx<'js>) -> Result<Value<'js>>;
    fn from_js<'js>(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self>;

    /// What a hook gives when it has thrown this. None traps.
    fn from_thrown<'js>(_: &Ctx<'js>, _: &Value<'js>) -> Option<Self> {
        None
    }

    fn list_to_js<'js>(items: Vec<Self>, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        let array = Array::new(ctx.clone())?;
        for (index, item) in items.into_iter().enumerate() {
            array.set(index, item.to_js(ctx)?)?;
        }
        Ok(array.into_value())
    }

    fn list_from_js<'js>(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Vec<Self>> {
        Array::from_js(ctx, value)?.iter().map(|item| Self::from_js(ctx, item?)).collect()
    }
}

pub fn argument<'js, T: Wire>(ctx: &Ctx<'js>, given: &[Value<'js>], index: usize) -> Result<T> {
    let value = given.get(index).cloned();
    T::from_js(ctx, value.unwrap_or_else(|| Value::new_undefined(ctx.clone())))
}

impl Wire for () {
    fn to_js<'js>(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        Ok(Value::new_undefined(ctx.clone()))
    }

    fn from_js<'js>(_: &Ctx<'js>, _: Value<'js>) -> Result<Self> {
        Ok(())
    }
}

impl Wire for String {
    fn to_js<'js>(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        self.into_js(ctx)
    }

    fn from_js<'js>(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        rquickjs::String::from_js(ctx, value)?.to_string_lossy()
    }
}

impl Wire for bool {
    fn to_js<'js>(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        self.into_js(ctx)
    }

    fn from_js<'js>(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        Coerced::from_js(ctx, value).map(|it| it.0)
    }
}

macro_rules! number {
    ($($ty:ty { $($lists:tt)* })*) => {$(
        impl Wire for $ty {
            fn to_js<'js>(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
                self.into_js(ctx)
            }

            fn from_js<'js>(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
                FromJs::from_js(ctx, value)
            }

            $($lists)*
        }
    )*};
}

number!(u16 {} u32 {} i32 {} f64 {} u8 {
    fn list_to_js<'js>(bytes: Vec<u8>, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        TypedArray::<u8>::new_copy(ctx.clone(), bytes).map(TypedArray::into_value)
    }

    fn list_from_js<'js>(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Vec<u8>> {
        let array = TypedArray::<u8>::from_js(ctx, value)?;
        // SAFETY: no JavaScript runs before the copy is made.
        Ok(unsafe { array.as_bytes() }.unwrap_or_default().to_vec())
    }
});

macro_rules! big_number {
    ($($ty:ty = $make:ident),*) => {$(
        impl Wire for $ty {
            fn to_js<'js>(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
                BigInt::$make(ctx.clone(), self).map(BigInt::into_value)
            }

            fn from_js<'js>(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
                match value.as_big_int() {
                    Some(big) => big.clone().to_i64().map(|it| it as Self),
                    None => FromJs::from_js(ctx, value),
                }
            }
        }
    )*};
}

big_number!(u64 = from_u64, i64 = from_i64);

impl<T: Wire> Wire for Vec<T> {
    fn to_js<'js>(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        T::list_to_js(self, ctx)
    }

    fn from_js<'js>(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        T::list_from_js(ctx, value)
    }
}

impl<T: Wire> Wire for Option<T> {
    fn to_js<'js>(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        self.map_or_else(|| ().to_js(ctx), |it| it.to_js(ctx))
    }

    fn from_js<'js>(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let is_absent = value.is_undefined() || value.is_null();
        if is_absent { Ok(None) } else { T::from_js(ctx, value).map(Some) }
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn to_js<'js>(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        vec![self.0.to_js(ctx)?, self.1.to_js(ctx)?].into_js(ctx)
    }

    fn from_js<'js>(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let pair = Array::from_js(ctx, value)?;
        Ok((A::from_js(ctx, pair.get(0)?)?, B::from_js(ctx, pair.get(1)?)?))
    }
}

/// An error is thrown, as the `payload` of an exception.
impl<T: Wire, E: Wire> Wire for std::result::Result<T, E> {
    fn to_js<'js>(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        let payload = match self {
            Ok(value) => return value.to_js(ctx),
            Err(error) => error.to_js(ctx)?,
        };
        let text = payload.as_object().and_then(|it| it.get::<_, String>("val").ok());
        let exception = Exception::from_message(ctx.clone(), &text.unwrap_or_default())?;
        exception.set("payload", payload)?;
        Err(exception.throw())
    }

    fn from_js<'js>(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        T::from_js(ctx, value).map(Ok)
    }

    fn from_thrown<'js>(ctx: &Ctx<'js>, thrown: &Value<'js>) -> Option<Self> {
        E::from_js(ctx, thrown.as_object()?.get("payload").ok()?).ok().map(Err)
    }
}

pub fn object_of<'js>(ctx: &Ctx<'js>, fields: &[(&str, Value<'js>)]) -> Result<Value<'js>> {
    let object = Object::new(ctx.clone())?;
    fields.iter().try_for_each(|(name, value)| object.set(*name, value))?;
    Ok(object.into_value())
}

pub fn field<'js>(ctx: &Ctx<'js>, object: &Value<'js>, name: &str) -> Result<Value<'js>> {
    Object::from_js(ctx, object.clone())?.get(name)
}

pub fn unknown_case(ctx: &Ctx, found: &str, known: &[&str]) -> rquickjs::Error {
    Exception::throw_type(ctx, &format!("{found:?} is none of {}", known.join(", ")))
}

macro_rules! wire {
    ($ty:ty, $own:ident, $ctx:ident, $value:ident, $to_js:expr, $from_js:expr) => {
        impl $crate::wire::Wire for $ty {
            fn to_js<'js>(
                self,
                $ctx: &rquickjs::Ctx<'js>,
            ) -> rquickjs::Result<rquickjs::Value<'js>> {
                let $own = self;
                $to_js
            }

            fn from_js<'js>(
                $ctx: &rquickjs::Ctx<'js>,
                $value: rquickjs::Value<'js>,
            ) -> rquickjs::Result<Self> {
                $from_js
            }
        }
    };
}

macro_rules! record {
    ($ty:ty; $($field:ident = $name:literal),*) => {
        $crate::wire::wire!($ty, own, ctx, value,
            $crate::wire::object_of(ctx, &[$(($name, own.$field.to_js(ctx)?)),*]),
            Ok(Self { $($field: Wire::from_js(ctx, $crate::wire::field(ctx, &value, $name)?)?),* })
        );
    };
}

/// An enum is the name of its case.
macro_rules! choice {
    ($ty:ty; $($case:ident = $name:literal),*) => {
        $crate::wire::wire!($ty, own, ctx, value,
            String::from(match own { $(Self::$case => $name),* }).to_js(ctx),
            match &*<String as Wire>::from_js(ctx, value)? {
                $($name => Ok(Self::$case),)*
                other => Err($crate::wire::unknown_case(ctx, other, &[$($name),*])),
            }
        );
    };
}

/// A variant is `{tag, val}`. The cases with a value come first.
macro_rules! variant {
    ($ty:ty; $($full:ident = $tag:literal),*; $($empty:ident = $name:literal),*) => {
        $crate::wire::wire!($ty, own, ctx, value,
            {
                let (tag, val) = match own {
                    $(Self::$full(inner) => ($tag, inner.to_js(ctx)?),)*
                    $(Self::$empty => ($name, ().to_js(ctx)?),)*
                };
                $crate::wire::object_of(ctx, &[("tag", String::from(tag).to_js(ctx)?), ("val", val)])
            },
            match &*<String as Wire>::from_js(ctx, $crate::wire::field(ctx, &value, "tag")?)? {
                $($tag => Wire::from_js(ctx, $crate::wire::field(ctx, &value, "val")?).map(Self::$full),)*
                $($name => Ok(Self::$empty),)*
                other => Err($crate::wire::unknown_case(ctx, other, &[$($tag,)* $($name),*])),
            }
        );
    };
}

pub(crate) use {choice, record, variant, wire};
